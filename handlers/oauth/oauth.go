// Package oauth is the way in for apps that want a token.
// The page where a person agrees to that is with the other pages.
package oauth

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/countersign/countersign/domain/oauth"
)

const maxBodyBytes = 32 << 10

var grantTypes = []string{"authorization_code", "refresh_token"}

// Server holds the handlers.
type Server struct{ Apps *oauth.Service }

// Resource describes /mcp, as RFC 9728 has it.
func (s Server) Resource(c echo.Context) error {
	resource := s.Apps.OriginFor(c.Request().Host) + "/mcp"
	if strings.HasSuffix(c.Path(), "/") { // a client checks that this is the very URL that it was given
		resource += "/"
	}
	return c.JSON(http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource:               resource,
		ResourceName:           "Countersign",
		AuthorizationServers:   []string{s.Apps.Issuer},
		BearerMethodsSupported: []string{"header"},
	})
}

// Metadata describes the authorisation server, as RFC 8414 has it.
// The SDK's type would add an empty jwks_uri, which strict clients refuse.
func (s Server) Metadata(c echo.Context) error {
	at := s.Apps.Issuer
	return c.JSON(http.StatusOK, echo.Map{
		"issuer":                                         at,
		"authorization_endpoint":                         at + "/oauth/authorize",
		"token_endpoint":                                 at + "/oauth/token",
		"registration_endpoint":                          at + "/oauth/register",
		"revocation_endpoint":                            at + "/oauth/revoke",
		"response_types_supported":                       []string{"code"},
		"grant_types_supported":                          grantTypes,
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          []string{"none"},
		"revocation_endpoint_auth_methods_supported":     []string{"none"},
		"client_id_metadata_document_supported":          true,
		"authorization_response_iss_parameter_supported": true,
	})
}

// Register gives a client an ID. Every client is public: PKCE, not a secret, ties a code to it.
func (s Server) Register(c echo.Context) error {
	var client oauth.Client
	if err := json.NewDecoder(io.LimitReader(c.Request().Body, maxBodyBytes)).Decode(&client); err != nil {
		return refuse(
			c,
			oauth.Fault{
				Code:        "invalid_client_metadata",
				Description: "the body must be a JSON object of at most 32 KiB",
			},
		)
	}
	id, err := s.Apps.Register(client)
	if err != nil {
		return refuse(c, err)
	}
	return c.JSON(http.StatusCreated, &oauthex.ClientRegistrationResponse{
		ClientID: id,
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName:              client.Name,
			RedirectURIs:            client.Redirects,
			TokenEndpointAuthMethod: "none",
			GrantTypes:              grantTypes,
			ResponseTypes:           []string{"code"},
		},
	})
}

// Token trades a code or a refresh token.
func (s Server) Token(c echo.Context) error {
	tokens, err := s.Apps.Exchange(c.Request().Context(), form(c), c.RealIP())
	if err != nil {
		return refuse(c, err)
	}
	return c.JSON(http.StatusOK, tokens)
}

// Revoke lets an app disconnect itself.
func (s Server) Revoke(c echo.Context) error {
	if err := s.Apps.Revoke(c.Request().Context(), form(c).Get("token"), c.RealIP()); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}

func form(c echo.Context) url.Values {
	request := c.Request()
	request.Body = http.MaxBytesReader(c.Response(), request.Body, maxBodyBytes)
	_ = request.ParseForm() // what cannot be read is then missing, and is refused as such
	if id, _, given := request.BasicAuth(); given {
		id, _ = url.QueryUnescape(id)
		request.PostForm.Set("client_id", id)
	}
	return request.PostForm
}

func refuse(c echo.Context, err error) error {
	if fault, isFault := errors.AsType[oauth.Fault](err); isFault {
		return c.JSON(http.StatusBadRequest, fault)
	}
	return err
}
