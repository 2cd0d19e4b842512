package gate

import (
	"fmt"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
)

// scopeOf is what a call can be a repeat within. A person's own calls have neither key nor run.
func scopeOf(key domain.KeyName, person domain.Email, run string) RunKey {
	if key == "" && run == "" {
		return RunKey{Name: string(person)}
	}
	return RunKey{key, run}
}

// fingerprint is the same for two calls exactly when one repeats the other.
func fingerprint(run RunKey, tool domain.ToolName, canonicalArgs string, in domain.Surroundings) string {
	text := fmt.Sprintf("call 1\n%s\n%d:%s\n%s\n%s", run.Key, len(run.Name), run.Name, tool, canonicalArgs)
	if in != (domain.Surroundings{}) { // calls were signed before there were any
		text += fmt.Sprintf("\n%d:%s\n%s", len(in.Cwd), in.Cwd, in.Project)
	}
	if claims := in.ClaimsText(); claims != "" { // no folder has a NUL
		text += "\x00" + claims
	}
	return secret.Hash(text)
}

// digest commits to one request: which it is, who asks, and the call. Names hold no line breaks.
func digest(id domain.RequestID, caller domain.Caller, fingerprint string) string {
	return secret.Hash(fmt.Sprintf("request 1\n%s\n%s\n%s\n%s", id, caller.Person, caller.Agent, fingerprint))
}

// DigestOf works out what a signature on the request is given for.
func DigestOf(r domain.Request) (string, error) {
	args, err := exact.ParseArgs(r.Args)
	return digestWith(r, args), err
}

// digestWith is DigestOf for arguments that have been parsed already.
func digestWith(r domain.Request, args exact.Value) string {
	return digest(
		r.ID,
		r.Caller,
		fingerprint(scopeOf(r.Key, r.Person, r.Run), r.Tool, args.Canonical(), r.Surroundings),
	)
}
