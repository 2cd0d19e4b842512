package e2e

import (
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/web/channels/telegram/telegramtest"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func TestStandInsPassOverAHalfSentRequest(t *testing.T) {
	for path, standIn := range map[string]*httptest.Server{
		"/v1/chat/completions":                          modeltest.NewProvider(t).Server,
		"/bot" + telegramtest.BotToken + "/sendMessage": telegramtest.NewBotAPI(t).Server,
		"/webhook": webhooktest.NewReceiver(t).Server,
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", standIn.Listener.Addr().String())
		require.NoError(t, err)
		_, err = io.WriteString(
			conn,
			"POST "+path+" HTTP/1.1\r\nHost: stand-in\r\nAuthorization: Bearer "+modeltest.ModelKey+"\r\nContent-Length: 100\r\n\r\n{",
		)
		require.NoError(t, err)
		require.NoError(t, conn.(*net.TCPConn).CloseWrite())

		answer, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Empty(t, string(answer), path)
		require.NoError(t, conn.Close())
	}
}
