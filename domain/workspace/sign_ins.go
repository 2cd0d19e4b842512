package workspace

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

// MaySignIn says why not, if the person has no credentials of their own to give to the module.
func MaySignIn(person domain.Person, module domain.Module) error {
	if module.Credentials != domain.Personal || !person.Uses(module.Name) {
		return domain.Errorf(domain.CodeNotFound, "There is no connector of that name that wants your own sign-in.")
	}
	return nil
}

// SignInWithGrant makes an OAuth grant for the server at this URL the actor's own.
func (s *Service) SignInWithGrant(
	ctx context.Context, actor domain.Actor, module domain.ModuleName, url string, grant domain.GrantID,
) error {
	return s.signIn(ctx, actor, module, func(connector domain.Module) (domain.SignIn, error) {
		if connector.URL != url {
			return domain.SignIn{}, domain.Errorf(
				domain.CodeChanged, "The connector has been pointed at another server since. Sign in again.",
			)
		}
		return domain.SignIn{Grant: grant}, nil
	})
}

// SignInWithToken keeps a token that the actor has pasted.
func (s *Service) SignInWithToken(
	ctx context.Context, actor domain.Actor, module domain.ModuleName, token string,
) error {
	return s.signIn(ctx, actor, module, func(connector domain.Module) (domain.SignIn, error) {
		token = strings.TrimSpace(token)
		switch {
		case connector.TokenIn == "":
			return domain.SignIn{}, domain.Errorf(
				domain.CodeInvalid, "This connector takes no pasted token. Sign in to it instead.",
			)
		case token == "" || strings.ContainsAny(token, "\r\n") || domain.CheckText("token", token, 8000) != nil:
			return domain.SignIn{}, domain.InField(
				"secret", domain.Errorf(domain.CodeInvalid, "Paste the token, which is one line of text."),
			)
		}
		return domain.SignIn{
			Token: s.secrets.Seal(map[string]string{connector.TokenIn: withScheme(connector.TokenIn, token)}),
		}, nil
	})
}

func (s *Service) signIn(
	ctx context.Context,
	actor domain.Actor,
	module domain.ModuleName,
	credentials func(domain.Module) (domain.SignIn, error),
) error {
	return s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		if err := MaySignIn(by, draft.Modules[module]); err != nil {
			return err
		}
		signIn, err := credentials(draft.Modules[module])
		signIn.ID = domain.SignInOf(by.Email, module)
		signIn.Person = by.Email
		signIn.Module = module
		signIn.Since = time.Now().UTC().Truncate(time.Second)
		draft.SignIns[signIn.ID] = signIn
		return err
	})
}

// SignOutOf forgets the actor's own credentials for a connector.
func (s *Service) SignOutOf(ctx context.Context, actor domain.Actor, module domain.ModuleName) error {
	return s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		delete(draft.SignIns, domain.SignInOf(by.Email, module))
		return nil
	})
}

// dropStaleSignIns keeps a person's credentials from going to any other server than they were given for,
// and from outliving their person.
func dropStaleSignIns(current, draft *domain.Workspace) {
	maps.DeleteFunc(draft.SignIns, func(_ domain.SignInID, signIn domain.SignIn) bool {
		was := current.Modules[signIn.Module]
		is := draft.Modules[signIn.Module]
		return !draft.People[signIn.Person].Active || !was.SameServer(is.Endpoint) ||
			signIn.Token != "" && was.TokenIn != is.TokenIn
	})
}
