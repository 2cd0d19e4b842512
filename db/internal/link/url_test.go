package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURLsAsHostsPrintThem(t *testing.T) {
	for given, want := range map[string]string{
		"postgresql://u:p@ep.neon.test/db?sslmode=require&channel_binding=require": "postgresql://u:p@ep.neon.test/db?sslmode=verify-full",
		"postgres://u:p@h/db?channel_binding=require":                              "postgres://u:p@h/db?sslmode=verify-full",
		"postgres://u.ref:p@h:5432/postgres?pgbouncer=true&supa=x&port=1":          "postgres://u.ref:p@h:5432/postgres?port=1&sslmode=require",
		" postgres://u:p@rds.test:5432/db\n":                                       "postgres://u:p@rds.test:5432/db?sslmode=require",
		"postgres://u@10.0.0.7/db?sslmode=disable":                                 "postgres://u@10.0.0.7/db?sslmode=disable",
		"postgres://u@localhost/db":                                                "postgres://u@localhost/db?sslmode=prefer",
		"postgres://u@[::1]:5432/db":                                               "postgres://u@[::1]:5432/db?sslmode=prefer",
		"postgres://u@localhost.example.com/db":                                    "postgres://u@localhost.example.com/db?sslmode=require",
		"host=localhost hostaddr=10.0.0.7":                                         "host=localhost hostaddr=10.0.0.7 sslmode=require",
		"host=127.0.0.1,h":                                                         "host=127.0.0.1,h sslmode=require",
		"postgres://u@h/db?keepalives=1&keepalives_idle=30&sslmode=require":        "postgres://u@h/db?sslmode=require",
		"host=h channel_binding=prefer user=u":                                     "host=h  user=u sslmode=require",
	} {
		tidied, config, err := tidy(given)
		require.NoError(t, err)
		assert.Equal(t, want, tidied)
		assert.Empty(t, config.Runtime)
	}
}
