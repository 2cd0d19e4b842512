package web

import (
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/account"
	"github.com/countersign/countersign/handlers/agents"
	"github.com/countersign/countersign/handlers/briefing"
	"github.com/countersign/countersign/handlers/hosted"
	"github.com/countersign/countersign/handlers/live"
	"github.com/countersign/countersign/handlers/log"
	"github.com/countersign/countersign/handlers/modules"
	"github.com/countersign/countersign/handlers/money"
	"github.com/countersign/countersign/handlers/notices"
	"github.com/countersign/countersign/handlers/people"
	"github.com/countersign/countersign/handlers/queue"
	"github.com/countersign/countersign/handlers/rules"
	"github.com/countersign/countersign/handlers/settings"
)

// Pages are the handlers for people, by job.
type Pages struct {
	Briefing briefing.Pages
	Live     live.Pages
	Account  account.Pages
	Notices  notices.Pages
	Queue    queue.Pages
	Rules    rules.Pages
	Money    money.Pages
	Agents   agents.Pages
	Hosted   hosted.Pages
	Modules  modules.Pages
	Log      log.Pages
	People   people.Pages
	Settings settings.Pages
}

// pageTable keeps each page from those who lack its right. The domain checks every change again, under its lock.
type pageTable struct {
	*router
	echo *echo.Echo
}

var everyone = domain.RightToLook

func (t pageTable) get(path string, right domain.Right, serve pageHandler) {
	t.echo.GET(path, t.signedIn(right, serve))
}

func (t pageTable) post(path string, right domain.Right, serve pageHandler) {
	t.echo.POST(path, t.signedIn(right, serve))
}

func (t pageTable) form(path string, right domain.Right, serve pageHandler) {
	t.echo.Match(getAndPost, path, t.signedIn(right, serve))
}

func (t pageTable) addAll(p Pages) {
	t.addBriefing(p.Briefing)
	t.addLive(p.Live)
	t.addAccount(p.Account)
	t.addNotices(p.Notices)
	t.addQueue(p.Queue)
	t.addRules(p.Rules)
	t.addMoney(p.Money)
	t.addAgents(p.Agents)
	t.addHosted(p.Hosted)
	t.addModules(p.Modules)
	t.addLog(p.Log)
	t.addPeople(p.People)
	t.addSettings(p.Settings)
}

func (t pageTable) addBriefing(p briefing.Pages) {
	t.form("/", everyone, p.Briefing)
}

func (t pageTable) addLive(p live.Pages) {
	t.get("/live", everyone, p.Live)
	t.get("/live/updates", everyone, p.Updates)
}

func (t pageTable) addAccount(p account.Pages) {
	t.form("/account", everyone, p.Account)
	t.post("/account/passkeys", everyone, p.AddPasskey)
	t.form("/account/passkeys/remove", everyone, p.RemovePasskey)
	t.post("/sign-out", everyone, p.SignOut)
}

func (t pageTable) addNotices(p notices.Pages) {
	t.get("/notifications", everyone, p.Notifications)
	t.post("/notifications/read", everyone, p.MarkRead)
	t.post("/notifications/link", everyone, p.LinkChat)
	t.form("/notifications/channels", everyone, p.OwnChannels)
	t.post("/notifications/device", everyone, p.AddDevice)
	t.post("/notifications/remove", everyone, p.RemoveContact)
	t.post("/notifications/test", everyone, p.SendTest)
}

func (t pageTable) addQueue(p queue.Pages) {
	// Who may see and decide a request depends on the request, and is for the gate to say.
	t.get("/approvals", everyone, p.Pending)
	t.get("/approvals/archive", everyone, p.Archive)
	t.get("/approvals/archive.csv", everyone, p.Export)
	t.get("/requests/:id", everyone, p.Request)
	t.get("/requests/:id/receipt", everyone, p.Receipt)
	t.get("/requests/:id/arguments.json", everyone, p.Arguments)
	t.get("/requests/:id/next", everyone, p.Next)
	t.get("/timeline", everyone, p.Timeline)
	t.post("/requests/:id/sign", everyone, p.Sign)
	t.post("/requests/:id/refuse", everyone, p.Refuse)
	t.post("/requests/:id/finding", everyone, p.NoteFinding)
	t.post("/requests/:id/answer", everyone, p.Answer)
	t.post("/requests/:id/comments", everyone, p.Comment)
	t.post("/requests/:id/secrets", everyone, p.ShowSecrets)
	t.post("/requests/:id/facts", everyone, p.LookAgain)
	t.form("/requests/:id/always", everyone, p.Always)
	t.get("/batches/new", everyone, p.Confirm)
	t.post("/batches", everyone, p.StartBatch)
	t.get("/batches/:id", everyone, p.Batch)
}

func (t pageTable) addRules(p rules.Pages) {
	t.get("/rules", domain.RightToSeeRules, p.Rules)
	t.form("/rules/new", domain.RightToRules, p.NewRule)
	t.form("/rules/try", domain.RightToRules, p.Try)
	t.get("/rules/suggestions", domain.RightToRules, p.Suggestions)
	t.form("/rules/suggestion", domain.RightToRules, p.Suggestion)
	t.get("/rule", domain.RightToSeeRules, p.Rule)
	t.post("/rule", domain.RightToRules, p.Rule)
	t.form("/rule/remove", domain.RightToRules, p.RemoveRule)
	t.form("/call-caps/new", domain.RightToRules, p.NewCallCap)
	t.get("/call-cap", domain.RightToSeeRules, p.CallCap)
	t.post("/call-cap", domain.RightToRules, p.CallCap)
	t.form("/call-cap/remove", domain.RightToRules, p.RemoveCallCap)
}

func (t pageTable) addMoney(p money.Pages) {
	// Who sees totals depends on who signs for money.
	t.get("/money", everyone, p.Money)
	t.get("/money.csv", everyone, p.ExportMoney)
	t.get("/money/limits", everyone, p.Limits)
	t.form("/money/signers/new", domain.RightToOpenMoney, p.NewMoneySigner)
	t.form("/money/signer", domain.RightToOpenMoney, p.MoneySigner)
	t.form("/money/signer/remove", domain.RightToOpenMoney, p.RemoveMoneySigner)
	t.form("/caps/new", domain.RightToOpenMoney, p.NewCap)
	t.form("/cap", domain.RightToOpenMoney, p.Cap)
	t.form("/cap/remove", domain.RightToOpenMoney, p.RemoveCap)
	t.form("/tool/money", domain.RightToOpenMoney, p.SetUpMoney)
}

func (t pageTable) addAgents(p agents.Pages) {
	t.get("/agents", everyone, p.Agents)
	t.form("/agents/new", domain.RightToAgents, p.NewAgent)
	t.get("/agent", everyone, p.Agent)
	t.post("/agent", domain.RightToAgents, p.Agent)
	t.get("/agent/skills", everyone, p.AgentSkills)
	t.post("/agent/skills", domain.RightToAgents, p.AgentSkills)
	t.get("/agent/tools", everyone, p.AgentTools)
	t.get("/agent/record", domain.RightToRecords, p.AgentRecord)
	t.post("/agent/level", domain.RightToAgents, p.SetLevel)
	t.get("/agent/watch", domain.RightToRecords, p.AgentWatch)
	t.post("/agent/watch", domain.RightToAgents, p.AgentWatch)
	t.post("/agent/watch/marks", domain.RightToAgents, p.MarkSamples)
	t.form("/agent/pause", domain.RightToAgents, p.PauseAgent)
	t.form("/requests/:id/take-back", domain.RightToAgents, p.TakeBack)
	t.form("/agent/remove", domain.RightToAgents, p.RemoveAgent)
	t.get("/skills", everyone, p.Skills)
	t.form("/skills/new", domain.RightToAgents, p.NewSkill)
	t.get("/skill", everyone, p.Skill)
	t.post("/skill", domain.RightToAgents, p.Skill)
	t.form("/skill/remove", domain.RightToAgents, p.RemoveSkill)
}

func (t pageTable) addHosted(p hosted.Pages) {
	t.get("/agent/work", everyone, p.AgentWork)
	t.form("/schedules/new", domain.RightToAgents, p.NewSchedule)
	t.get("/schedule", everyone, p.Schedule)
	t.post("/schedule", domain.RightToAgents, p.Schedule)
	t.form("/schedule/remove", domain.RightToAgents, p.RemoveSchedule)
	// Who may read a run and have it go on depends on the run, and is for the engine to say.
	t.form("/chat", everyone, p.Chat)
	t.form("/runs/:id", everyone, p.Run)
	t.post("/runs/:id/stop", everyone, p.Stop)
	t.post("/runs/:id/retry", everyone, p.Retry)
	t.get("/memory", everyone, p.Memory)
	t.post("/memory", everyone, p.Forget)
	t.form("/memory/remove", everyone, p.RemoveMemories)
	t.form("/runs/:id/remove", everyone, p.RemoveConversation)
	t.get("/tasks", everyone, p.Tasks)
	t.form("/tasks/new", domain.RightToWork, p.NewTask)
	t.get("/tasks/:id", everyone, p.Task)
	t.post("/tasks/:id", domain.RightToWork, p.Task)
	t.post("/tasks/:id/retry", domain.RightToWork, p.RetryTask)
	t.form("/tasks/:id/remove", domain.RightToWork, p.RemoveTask)
	t.form("/tasks/fields", domain.RightToFields, p.Fields)
	t.form("/tasks/fields/remove", domain.RightToFields, p.RemoveField)
	t.get("/pipelines", everyone, p.Pipelines)
	t.form("/pipelines/new", domain.RightToAgents, p.NewPipeline)
	t.get("/pipeline", everyone, p.Pipeline)
	t.post("/pipeline", domain.RightToWork, p.Pipeline)
	t.form("/pipeline/edit", domain.RightToAgents, p.EditPipeline)
	t.form("/pipeline/remove", domain.RightToAgents, p.RemovePipeline)
}

func (t pageTable) addModules(p modules.Pages) {
	t.form(domain.SignInsPath, everyone, p.OwnSignIns)
	t.get("/modules", domain.RightToModules, p.Modules)
	t.form("/modules/new", domain.RightToModules, p.NewModule)
	t.form("/modules/attach", domain.RightToModules, p.Attach)
	t.form("/modules/attach/openapi", domain.RightToModules, p.AttachAPI)
	t.form("/module/operations", domain.RightToModules, p.Operations)
	t.form("/module", domain.RightToModules, p.Sheet)
	t.form("/module/settings", domain.RightToModules, p.ModuleSettings)
	t.form("/module/database", domain.RightToModules, p.ConnectDatabase)
	t.post("/module/check", domain.RightToModules, p.CheckModule)
	t.post("/module/sign-in", domain.RightToModules, p.SignInToModule)
	t.get("/module/log", domain.RightToModules, p.ModuleLog)
	t.get("/module/signed-in", everyone, p.SignedInToModule)
	t.form("/module/remove", domain.RightToModules, p.RemoveModule)
	t.form("/tools/place", domain.RightToModules, p.PlaceTool)
	t.post("/module/catalogue", domain.RightToModules, p.AcceptOffer)
	t.post("/tool/accept", domain.RightToModules, p.AcceptChange)
	t.form("/tool/takes", domain.RightToModules, p.ToolTakes)
	t.form("/tool/cards", domain.RightToModules, p.ToolCards)
	t.form("/tool/remove", domain.RightToModules, p.RemoveTool)
}

func (t pageTable) addLog(p log.Pages) {
	t.get("/log", domain.RightToLog, p.ShowLog)
	t.get("/log.jsonl", domain.RightToLog, p.ExportLog)
	t.form("/erase", domain.RightToErase, p.Erase)
	t.get("/log/checkpoint", domain.RightToLog, p.Checkpoint)
	t.get("/log/evidence", domain.RightToLog, p.ExportEvidence)
}

func (t pageTable) addPeople(p people.Pages) {
	t.get("/people", domain.RightToSeePeople, p.People)
	t.form("/people/new", domain.RightToPeople, p.NewPerson)
	t.get("/person", domain.RightToSeePeople, p.Person)
	t.post("/person", domain.RightToPeople, p.Person)
	t.post("/person/link", domain.RightToPeople, p.PasswordLink)
	t.post("/person/forget", domain.RightToPeople, p.ForgetIdentity)
	t.form("/person/away", domain.RightToWork, p.Away)
	t.post("/person/passkey", domain.RightToVouch, p.ConfirmPasskey)
	t.post("/person/vouch", domain.RightToVouch, p.Vouch)
	t.get("/groups", domain.RightToSeePeople, p.Groups)
	t.form("/groups/new", domain.RightToPeople, p.NewGroup)
	t.get("/group", domain.RightToSeePeople, p.Group)
	t.post("/group", domain.RightToPeople, p.Group)
	t.form("/group/remove", domain.RightToPeople, p.RemoveGroup)
	t.get("/keys", everyone, p.Keys)
	t.form("/keys/new", everyone, p.NewKey)
	t.form("/keys/claude-code", everyone, p.ConnectClaudeCode)
	t.form("/connect", everyone, p.Connect)
	t.form("/key/revoke", everyone, p.RevokeKey)
	t.post("/key/remove-rule", everyone, p.RemoveOwnRule)
	t.post("/key/clear-taint", everyone, p.ClearTaint)
}

func (t pageTable) addSettings(p settings.Pages) {
	t.form("/settings", domain.RightToSettings, p.Settings)
	t.post("/settings/stop", domain.RightToSettings, p.EmergencyStop)
	t.form("/settings/remove", domain.RightToSettings, p.RemoveSetting)
	t.get("/settings/notifications", domain.RightToSettings, p.NotificationSettings)
	t.form("/settings/mail", domain.RightToWaysIn, p.MailSettings)
	t.post("/settings/retry", domain.RightToSettings, p.RetryChannel)
	t.get("/settings/sign-in", domain.RightToSettings, p.SSOSettings)
	t.post("/settings/sign-in", domain.RightToWaysIn, p.SSOSettings)
	t.post("/settings/scim", domain.RightToWaysIn, p.SCIMToken)
	t.form("/webhooks/callbacks", domain.RightToSettings, p.NewCallbackHost)
	t.form("/webhooks/new", domain.RightToSettings, p.NewWebhook)
	t.get("/webhook", domain.RightToSettings, p.Webhook)
	t.post("/webhook/retry", domain.RightToSettings, p.RetryWebhook)
	t.form("/webhook/remove", domain.RightToSettings, p.RemoveWebhook)
	t.get("/models", domain.RightToSettings, p.ModelList)
	t.form("/models/new", domain.RightToSettings, p.NewModel)
	t.form("/model", domain.RightToSettings, p.Model)
	t.form("/model/remove", domain.RightToSettings, p.RemoveModel)
	for _, chat := range domain.Chats() {
		t.form("/settings/"+string(chat.Channel), domain.RightToSettings, p.ChatSettings(chat))
	}
}
