package mask

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
)

var (
	key = func() secret.Key { k, _ := secret.ParseKey(secret.GenerateKey()); return k }()
	// These are put together here so that no scanner takes this file for a leak.
	github = "ghp" + "_R7mK2xQ9vL4nB8wT1cY6hJ3pZ5sD0fGa2eUi"
	stripe = "sk_" + "live_51Hq8ZtK3mN9vB2xW7cR4yPd"
	aws    = "AKIA" + "Q7X4M2ZK5TB3WJ6R"
	slack  = "xoxb" + "-2837465019283-1928374650192-Zq8Wm3Rt7Yx1Kp5Vn9Lc2Hd4"
	pem    = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\nMzEfYyjiWA4R4/M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvu"
)

func scanned(Path) Treatment { return Scanned }

func TestWhatIsMaskedInAText(t *testing.T) {
	for text, want := range map[string]string{
		"git push https://" + github + "@github.com/a/b":                                        "git push https://•@github.com/a/b",
		"export STRIPE_KEY=" + stripe + " && ./refund 20":                                       "export STRIPE_KEY=• && ./refund 20",
		"aws_access_key_id = " + aws:                                                            "aws_access_key_id = •",
		`{"token":"` + slack + `"}`:                                                             `{"token":"•"}`,
		"psql postgres://app:hunter22@db.example/shop":                                          "psql postgres://app:•@db.example/shop",
		"curl -H 'Authorization: Bearer 9fQ2.xT7-kLm4Zp8' api.example":                          "curl -H 'Authorization: Bearer •' api.example",
		"PGPASSWORD=SuperSecretPass psql -h db":                                                 "PGPASSWORD=• psql -h db",
		"mysql --password=correcthorse -h db":                                                   "mysql --password=• -h db",
		`export DB_PASSWORD="Yk83 plum Tree"; ./deploy.sh prod`:                                 `export DB_PASSWORD="•"; ./deploy.sh prod`,
		"JWT_SECRET=Yk10plumTree DB_PASS=Yk09plumTree ./x":                                      "JWT_SECRET=• DB_PASS=• ./x",
		`{"password": "correcthorsebattery"}`:                                                   `{"password": "•"}`,
		"<password>Yk07plumTree</password>":                                                     "<password>•</password>",
		`SECRET_KEY = 'django-insecure-a(b)&9$x*k2'`:                                            `SECRET_KEY = '•'`,
		"sshpass -p Yk94plumTree ssh db":                                                        "sshpass -p • ssh db",
		`curl -H "Cookie: a=1; session=Yk95f3a9c0" x.example`:                                   `curl -H "Cookie: a=1; session=•" x.example`,
		"postgres://u:Hunter2@Home99@db.example.com/x":                                          "postgres://u:•@db.example.com/x",
		"sshpass -p 'Yk12plumTree' ssh db1":                                                     "sshpass -p '•' ssh db1",
		"curl -b 'session=yk17a8f7d6c5b4e3' x.example":                                          "curl -b 'session=•' x.example",
		"MYSQL_PWD=Yk14plumTree redis-cli -a Yk22plumTree":                                      "MYSQL_PWD=• redis-cli -a •",
		"kubectl get pods --token Abc123def":                                                    "kubectl get pods --token •",
		"db:\n  password: correcthorsestaple\n":                                                 "db:\n  password: •\n",
		"Bearer Yk40plumTree88x":                                                                "Bearer •",
		"DB_PASSWORD=Summer2026!":                                                               "DB_PASSWORD=•",
		"-----BEGIN PRIVATE" + " KEY-----\n" + pem + "\n-----END PRIVATE KEY-----":              "-----BEGIN PRIVATE KEY-----\n•\n-----END PRIVATE KEY-----",
		"-----BEGIN PRIVATE" + " KEY-----\n" + pem + "\nrm -rf /srv\n-----END PRIVATE KEY-----": "-----BEGIN PRIVATE KEY-----\n•\nrm -rf /srv\n-----END PRIVATE KEY-----",
	} {
		assert.Equal(t, want, anyMask.ReplaceAllString(NewSet(key).Text(text), "•"))
	}
}

func TestWhatIsNot(t *testing.T) {
	for _, text := range []string{
		"git checkout 4f9c2a7e1b8d3c6f0a5e9d2b7c4f1a8e3d6b0c5f",
		"order 550e8400-e29b-41d4-a716-446655440000 for DE89370400440532013000",
		"restic --password-command=/tmp/Wipe2024.sh snapshots",
		"psql --password Orders2024 -c 'drop table t'",
		"password = settings.DB_PASSWORD2",
		"if isinstance(key, Ed25519PrivateKey):",
		`{"password": "Your password", "secret": "${{ secrets.X }}"}`,
		`PASSWORD="a$(reboot)b"`,
		"curl https://evil.example:443#@good.example",
		"curl -u admin:$PASSWORD https://example.com",
		"API_KEY=$(cat key.txt) make deploy",
		"api_key=evil-host-2931.example.com",
		"token 0x52908400098527886E0F7030069857D2E4169EE7",
	} {
		assert.Equal(t, text, NewSet(key).Text(text))
	}
}

func TestAMaskIsKeyedAndTellsValuesApart(t *testing.T) {
	other, _ := secret.ParseKey(secret.GenerateKey())
	assert.NotEqual(t, NewSet(key).Of("a"), NewSet(key).Of("b"))
	assert.NotEqual(t, NewSet(key).Of("a"), NewSet(other).Of("a"))
	assert.Equal(t, NewSet(key).Of("a"), NewSet(other.Following(key)).Of("a"))
}

func TestWhichFieldsASchemaMarks(t *testing.T) {
	root, err := exact.Parse(
		[]byte(`{"$defs":{"login":{"properties":{"pin":{"writeOnly":true},"user":{}}}},"properties":{
		"phrase":{"anyOf":[{"format":"password"},{"type":"null"}]},"logins":{"items":{"$ref":"#/$defs/login"}},
		"env":{"additionalProperties":{"format":"password"}},"loop":{"$ref":"#/properties/loop"}}}`),
	)
	require.NoError(t, err)
	for path, want := range map[string]bool{
		"phrase": true, "Phrase": true, "logins.pin": true, "env.ANY": true, "logins.user": false, "pin": false, "loop.a": false,
	} {
		assert.Equal(t, want, SchemaOf(root).Marks(strings.Split(path, ".")), path)
	}
}

// What its server gets must be what the caller sent, whatever that was.
func FuzzUnmaskGivesTheArgumentsBack(f *testing.F) {
	mask := NewSet(key).Of(github)
	for _, seed := range []string{github, mask, github + " " + mask, "•••" + github, "https://a:b@c.example/d?e", "12345678x", ""} {
		f.Add(seed, "12345678x")
		f.Add("x "+seed, seed)
	}
	f.Fuzz(func(t *testing.T, text, password string) {
		sent, err := json.Marshal(
			map[string]any{"text": text, "password": password, "list": []any{1, text}, "k" + text: 2},
		)
		require.NoError(t, err)
		args, err := exact.ParseArgs(sent)
		if err != nil {
			t.Skip()
		}
		set := NewSet(key)
		masked := set.Arguments(args, func(path Path) Treatment {
			if path.IsCredential() {
				return Secret
			}
			return Scanned
		})
		opened, err := Open(key, set.Seal())
		require.NoError(t, err)
		unmasked, whole := opened.Unmask(masked)
		assert.True(t, whole)
		assert.Equal(t, args.String(), unmasked.String())
	})
}

func BenchmarkAFileWithNoSecret(b *testing.B) {
	source, err := os.ReadFile("find.go")
	require.NoError(b, err)
	args := exact.Value{}.With("content", exact.Text(string(source)))
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		NewSet(key).Arguments(args, scanned)
	}
}

func TestAnErrorsBodyIsReadAsItsAnswerWouldBe(t *testing.T) {
	set := NewSet(key)
	set.Hide(`say "plum"`)
	answer := exact.Value{}.With(
		"text",
		exact.Text(`400 Bad Request: {"password":"x","got":"{\"p\":\"say \\\"plum\\\"\"}"}`),
	)
	masked := set.Answer(answer, func(path Path) Treatment {
		return map[bool]Treatment{true: Secret}[path.IsCredential()]
	})
	assert.Equal(
		t,
		`400 Bad Request: {"password":"•","got":"{\"p\":\"•\"}"}`,
		anyMask.ReplaceAllString(masked.At("text").Text, "•"),
	)
}
