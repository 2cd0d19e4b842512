package policy_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
)

func TestAMaskNeverHidesWhatACallDoes(t *testing.T) {
	w := domain.NewWorkspace()
	w.Modules["m"] = domain.Module{Name: "m", Private: domain.Private{Arguments: []string{"ssn", "to"}}}
	marked := func(names ...string) domain.Definition {
		fields := `"` + strings.Join(names, `":{"writeOnly":true},"`) + `":{"writeOnly":true}`
		return domain.Definition(`{"inputSchema":{"properties":{` + fields + `}}}`)
	}
	w.Tools["m.pay"] = domain.Tool{Name: "m.pay", Class: domain.ClassSpend, Pinned: marked("amount", "iban", "cvc")}
	w.Tools["m.wire"] = domain.Tool{
		Name:   "m.wire",
		Class:  domain.ClassSpend,
		Takes:  domain.Takes{Amount: "n", Payee: "who"},
		Pinned: marked("n", "who"),
	}
	w.Tools["m.hook"] = domain.Tool{
		Name:   "m.hook",
		Class:  domain.ClassWrite,
		Pinned: marked("host", "command", "target"),
	}
	w.Tools["m.sh"] = domain.Tool{Name: "m.sh", Class: domain.ClassWrite, Takes: domain.Takes{Shell: "line"}}
	snapshot := policy.NewSnapshot(w)
	for _, c := range []struct {
		tool       domain.ToolName
		args, want string
	}{
		{"m.pay", `{"amount":20,"iban":"DE89","to":"Ann","cvc":123}`, `{"amount":20,"iban":"DE89","to":"Ann","cvc":"•"}`},
		{"m.wire", `{"n":20,"who":"Ann","ssn":"1"}`, `{"n":20,"who":"Ann","ssn":"•"}`},
		{"m.mail", `{"to":"ann@example.com","a":{"SSN":[1,2]}}`, `{"to":"•","a":{"SSN":["•","•"]}}`},
		{"m.hook", `{"host":"a.example","command":"rm x","target":"https://a.example/T0/x"}`, `{"host":"a.example","command":"rm x","target":"https://a.example/•"}`},
		{"m.drop", `{"password":"customers","table":"customers"}`, `{"password":"•","table":"customers"}`},
		{"m.sh", `{"line":"PASSWORD=Summer2026 ./deploy"}`, `{"line":"PASSWORD=• ./deploy"}`},
		{"m.sh", `{"password":"Wipe_All2","line":"Wipe_All2 --now"}`, `{"password":"•","line":"Wipe_All2 --now"}`},
		{"m.sh", `{"password":"Orders2026","line":"rm -r Orders2026"}`, `{"password":"•","line":"rm -r Orders2026"}`},
		{"m.drop", `{"password":"Orders2024","sql":"drop table Orders2024","name":"Orders2024"}`, `{"password":"•","sql":"drop table Orders2024","name":"Orders2024"}`},
		{"m.sh", `{"line":"PASSWORD=Prod2024db1 ssh Prod2024db1 reboot"}`, `{"line":"PASSWORD=• ssh Prod2024db1 reboot"}`},
		{"m.sh", `{"line":"kubectl delete ns \" PASSWORD=\"a prod-one b\" \""}`, `{"line":"kubectl delete ns \" PASSWORD=\"a prod-one b\" \""}`},
		{"m.sh", `{"password":"Zq7!kP2#vL","line":"login Zq7!kP2#vL"}`, `{"password":"•","line":"login •"}`},
		{"m.join", `{"password":"correct horse","confirm":"correct horse","memo":"It is correct horse."}`, `{"password":"•","confirm":"•","memo":"It is •."}`},
		{"m.join", `{"ssn":219099998,"memo":"219099998","password":"Zq7kP2vL","other":"Zq7kP2vL"}`, `{"ssn":"•","memo":"•","password":"•","other":"•"}`},
		{"m.pay", `{"authorization":"by Ann up to 900","headers":{"authorization":"x"}}`, `{"authorization":"by Ann up to 900","headers":{"authorization":"•"}}`},
		{"m.hook", `{"target":"postgres://u:p@db.example/live?key=x"}`, `{"target":"postgres://•@db.example/live•"}`},
		{"m.sh", `{"line":"PASSWORD='Prod#2024' ssh Prod#2024 reboot"}`, `{"line":"PASSWORD='•' ssh Prod#2024 reboot"}`},
		{"m.drop", `{"password":"k8sProdX7q2","cluster":"k8sProdX7q2"}`, `{"password":"•","cluster":"k8sProdX7q2"}`},
	} {
		args, err := exact.ParseArgs([]byte(c.args))
		require.NoError(t, err)
		masked := snapshot.Conceal(c.tool, args, mask.NewSet(w.Secrets)).String()
		assert.Equal(t, c.want, regexp.MustCompile(`•••[0-9a-f]+`).ReplaceAllString(masked, "•"))
	}
}
