package hook

const terminalDevice = "CONOUT$"

// isAbandoned cannot tell here, so only a signal cancels a card.
func isAbandoned() bool { return false }
