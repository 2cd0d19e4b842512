package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/oauth"
	"github.com/countersign/countersign/handlers/scim"
	"github.com/countersign/countersign/static"
	"github.com/countersign/countersign/views"
)

var getAndPost = []string{http.MethodGet, http.MethodPost}

func (r *router) addRoutes(e *echo.Echo) {
	e.GET("/healthz", r.health)
	e.GET("/readyz", r.ready)
	e.GET(static.Prefix()+"*", echo.StaticDirectoryHandler(static.Files, false), keepForGood)
	e.FileFS("/service-worker.js", "service-worker.js", static.Files) // its address must never change
	e.Match(getAndPost, "/sign-in", r.anyone(r.Pages.SignIn))
	e.GET("/sign-in/sso", r.anyone(r.Pages.BeginSSO))
	e.GET(views.SSOCallbackPath, r.anyone(r.Pages.FinishSSO))
	e.Match(getAndPost, "/sign-in/reset", r.anyone(r.Pages.ResetPassword))
	e.Match(getAndPost, "/welcome/:token", r.anyone(r.Pages.Welcome))
	r.addPages(e)
	r.addPrograms(e)
	r.addOAuth(e)
	e.Match([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, scim.Path+"/*", func(c echo.Context) error {
		c.Request().RemoteAddr = c.RealIP()
		r.scim.ServeHTTP(c.Response(), c.Request())
		return nil
	})
}

// addPages keeps each page from those who lack its right. The domain checks every change again, under its lock.
func (r *router) addPages(e *echo.Echo) {
	get := func(path string, right domain.Right, page page) { e.GET(path, r.signedIn(right, page)) }
	post := func(path string, right domain.Right, page page) { e.POST(path, r.signedIn(right, page)) }
	form := func(path string, right domain.Right, page page) { e.Match(getAndPost, path, r.signedIn(right, page)) }
	p, everyone := r.Pages, domain.RightToLook

	form("/", everyone, p.Briefing)
	get("/live", everyone, p.Live)
	get("/live/updates", everyone, p.Updates)
	form("/account", everyone, p.Account)
	form(domain.SignInsPath, everyone, p.OwnSignIns)
	post("/account/passkeys", everyone, p.AddPasskey)
	form("/account/passkeys/remove", everyone, p.RemovePasskey)
	post("/sign-out", everyone, p.SignOut)
	get("/notifications", everyone, p.Notifications)
	post("/notifications/read", everyone, p.MarkRead)
	post("/notifications/link", everyone, p.LinkTelegram)
	post("/notifications/unlink", everyone, p.UnlinkTelegram)
	form("/notifications/channels", everyone, p.OwnChannels)
	post("/notifications/slack", everyone, p.LinkSlack)
	post("/notifications/device", everyone, p.AddDevice)
	post("/notifications/remove", everyone, p.RemoveContact)
	post("/notifications/test", everyone, p.SendTest)

	// Who may see and decide a request depends on the request, and is for the gate to say.
	get("/approvals", everyone, p.Pending)
	get("/approvals/archive", everyone, p.Archive)
	get("/approvals/archive.csv", everyone, p.Export)
	get("/requests/:id", everyone, p.Request)
	get("/requests/:id/receipt", everyone, p.Receipt)
	get("/requests/:id/arguments.json", everyone, p.Arguments)
	get("/requests/:id/next", everyone, p.Next)
	get("/timeline", everyone, p.Timeline)
	post("/requests/:id/sign", everyone, p.Sign)
	post("/requests/:id/refuse", everyone, p.Refuse)
	post("/requests/:id/finding", everyone, p.NoteFinding)
	post("/requests/:id/answer", everyone, p.Answer)
	post("/requests/:id/comments", everyone, p.Comment)
	form("/requests/:id/always", everyone, p.Always)
	get("/batches/new", everyone, p.Confirm)
	post("/batches", everyone, p.StartBatch)
	get("/batches/:id", everyone, p.Batch)

	get("/rules", domain.RightToSeeRules, p.Rules)
	form("/rules/new", domain.RightToRules, p.NewRule)
	form("/rules/try", domain.RightToRules, p.Try)
	get("/rules/suggestions", domain.RightToRules, p.Suggestions)
	form("/rules/suggestion", domain.RightToRules, p.Suggestion)
	get("/rule", domain.RightToSeeRules, p.Rule)
	post("/rule", domain.RightToRules, p.Rule)
	form("/rule/remove", domain.RightToRules, p.RemoveRule)

	// Who sees totals depends on who signs for money.
	get("/money", everyone, p.Money)
	get("/money.csv", everyone, p.ExportMoney)
	get("/money/limits", everyone, p.Limits)
	form("/money/signers/new", domain.RightToOpenMoney, p.NewMoneySigner)
	form("/money/signer", domain.RightToOpenMoney, p.MoneySigner)
	form("/money/signer/remove", domain.RightToOpenMoney, p.RemoveMoneySigner)
	form("/caps/new", domain.RightToOpenMoney, p.NewCap)
	form("/cap", domain.RightToOpenMoney, p.Cap)
	form("/cap/remove", domain.RightToOpenMoney, p.RemoveCap)
	form("/tool/money", domain.RightToOpenMoney, p.SetUpMoney)

	get("/agents", everyone, p.Agents)
	form("/agents/new", domain.RightToAgents, p.NewAgent)
	get("/agent", everyone, p.Agent)
	post("/agent", domain.RightToAgents, p.Agent)
	get("/agent/skills", everyone, p.AgentSkills)
	post("/agent/skills", domain.RightToAgents, p.AgentSkills)
	get("/agent/tools", everyone, p.AgentTools)
	get("/agent/work", everyone, p.AgentWork)
	form("/agent/remove", domain.RightToAgents, p.RemoveAgent)
	form("/schedules/new", domain.RightToAgents, p.NewSchedule)
	get("/schedule", everyone, p.Schedule)
	post("/schedule", domain.RightToAgents, p.Schedule)
	form("/schedule/remove", domain.RightToAgents, p.RemoveSchedule)

	// Who may read a run and have it go on depends on the run, and is for the engine to say.
	form("/chat", everyone, p.Chat)
	form("/runs/:id", everyone, p.Run)
	post("/runs/:id/stop", everyone, p.Stop)
	post("/runs/:id/retry", everyone, p.Retry)
	get("/memory", everyone, p.Memory)
	post("/memory", everyone, p.Forget)
	form("/memory/remove", everyone, p.RemoveMemories)
	form("/runs/:id/remove", everyone, p.RemoveConversation)

	get("/tasks", everyone, p.Tasks)
	form("/tasks/new", domain.RightToWork, p.NewTask)
	get("/tasks/:id", everyone, p.Task)
	post("/tasks/:id", domain.RightToWork, p.Task)
	post("/tasks/:id/retry", domain.RightToWork, p.RetryTask)
	form("/tasks/:id/remove", domain.RightToWork, p.RemoveTask)
	form("/tasks/fields", domain.RightToFields, p.Fields)
	form("/tasks/fields/remove", domain.RightToFields, p.RemoveField)

	get("/pipelines", everyone, p.Pipelines)
	form("/pipelines/new", domain.RightToAgents, p.NewPipeline)
	get("/pipeline", everyone, p.Pipeline)
	post("/pipeline", domain.RightToWork, p.Pipeline)
	form("/pipeline/edit", domain.RightToAgents, p.EditPipeline)
	form("/pipeline/remove", domain.RightToAgents, p.RemovePipeline)

	get("/skills", everyone, p.Skills)
	form("/skills/new", domain.RightToAgents, p.NewSkill)
	get("/skill", everyone, p.Skill)
	post("/skill", domain.RightToAgents, p.Skill)
	form("/skill/remove", domain.RightToAgents, p.RemoveSkill)

	get("/modules", domain.RightToModules, p.Modules)
	form("/modules/new", domain.RightToModules, p.NewModule)
	form("/modules/attach", domain.RightToModules, p.Attach)
	form("/module", domain.RightToModules, p.Sheet)
	form("/module/settings", domain.RightToModules, p.ModuleSettings)
	form("/module/database", domain.RightToModules, p.ConnectDatabase)
	post("/module/check", domain.RightToModules, p.CheckModule)
	post("/module/sign-in", domain.RightToModules, p.SignInToModule)
	get("/module/log", domain.RightToModules, p.ModuleLog)
	get("/module/signed-in", everyone, p.SignedInToModule)

	form("/module/remove", domain.RightToModules, p.RemoveModule)
	form("/tools/place", domain.RightToModules, p.PlaceTool)
	post("/tool/accept", domain.RightToModules, p.AcceptChange)
	form("/tool/takes", domain.RightToModules, p.ToolTakes)
	form("/tool/remove", domain.RightToModules, p.RemoveTool)

	get("/log", domain.RightToLog, p.ShowLog)
	get("/log.jsonl", domain.RightToLog, p.ExportLog)
	get("/log/checkpoint", domain.RightToLog, p.Checkpoint)
	get("/log/evidence", domain.RightToLog, p.ExportEvidence)

	get("/people", domain.RightToSeePeople, p.People)
	form("/people/new", domain.RightToPeople, p.NewPerson)
	get("/person", domain.RightToSeePeople, p.Person)
	post("/person", domain.RightToPeople, p.Person)
	post("/person/link", domain.RightToPeople, p.PasswordLink)
	post("/person/forget", domain.RightToPeople, p.ForgetIdentity)
	form("/person/away", domain.RightToWork, p.Away)
	post("/person/passkey", domain.RightToVouch, p.ConfirmPasskey)
	post("/person/vouch", domain.RightToVouch, p.Vouch)
	get("/groups", domain.RightToSeePeople, p.Groups)
	form("/groups/new", domain.RightToPeople, p.NewGroup)
	get("/group", domain.RightToSeePeople, p.Group)
	post("/group", domain.RightToPeople, p.Group)
	form("/group/remove", domain.RightToPeople, p.RemoveGroup)

	get("/keys", everyone, p.Keys)
	form("/keys/new", everyone, p.NewKey)
	form("/keys/claude-code", everyone, p.ConnectClaudeCode)
	form("/connect", everyone, p.Connect)
	form("/key/revoke", everyone, p.RevokeKey)
	post("/key/clear-taint", everyone, p.ClearTaint)

	form("/settings", domain.RightToSettings, p.Settings)
	post("/settings/stop", domain.RightToSettings, p.EmergencyStop)
	form("/settings/remove", domain.RightToSettings, p.RemoveSetting)
	form("/settings/notifications", domain.RightToSettings, p.NotificationSettings)
	form("/settings/slack", domain.RightToSettings, p.SlackSettings)
	form("/settings/mail", domain.RightToWaysIn, p.MailSettings)
	post("/settings/retry", domain.RightToSettings, p.RetryChannel)
	get("/settings/sign-in", domain.RightToSettings, p.SSOSettings)
	post("/settings/sign-in", domain.RightToWaysIn, p.SSOSettings)
	post("/settings/scim", domain.RightToWaysIn, p.SCIMToken)
	form("/webhooks/new", domain.RightToSettings, p.NewWebhook)
	get("/webhook", domain.RightToSettings, p.Webhook)
	post("/webhook/retry", domain.RightToSettings, p.RetryWebhook)
	form("/webhook/remove", domain.RightToSettings, p.RemoveWebhook)
	get("/models", domain.RightToSettings, p.ModelList)
	form("/models/new", domain.RightToSettings, p.NewModel)
	form("/model", domain.RightToSettings, p.Model)
	form("/model/remove", domain.RightToSettings, p.RemoveModel)
}

// addPrograms only finds out whose key it is. What the key may do is checked in the domain.
func (r *router) addPrograms(e *echo.Echo) {
	e.GET("/api/v1/openapi.json", r.API.Describe)
	e.POST("/api/v1/calls", r.withKey(r.API.Call))
	e.POST("/api/v1/explain", r.withKey(r.API.Explain))
	e.POST("/api/v1/events", r.withKey(r.API.Event))
	e.GET("/api/v1/key", r.withKey(r.API.Key))
	e.GET("/api/v1/requests", r.withKey(r.API.Requests))
	e.GET("/api/v1/requests/:id", r.withKey(r.API.Request))
	e.POST("/api/v1/requests/:id/sign", r.withKey(r.API.Sign))
	e.POST("/api/v1/requests/:id/always", r.withKey(r.API.Always))
	e.POST("/api/v1/requests/batch", r.withKey(r.API.Batch))
	e.POST("/api/v1/requests/:id/refuse", r.withKey(r.API.Refuse))
	e.POST("/api/v1/requests/:id/cancel", r.withKey(r.API.Cancel))
	e.POST("/api/v1/requests/:id/finding", r.withKey(r.API.NoteFinding))
	e.POST("/api/v1/requests/:id/answer", r.withKey(r.API.Answer))
	e.POST("/api/v1/requests/:id/comments", r.withKey(r.API.Comment))
	e.GET("/api/v1/money", r.withKey(r.API.Money))

	e.POST("/api/v1/runs", r.withKey(r.API.StartRun))
	e.GET("/api/v1/runs/:id", r.withKey(r.API.Run))
	for _, path := range mcpPaths {
		e.Match([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, path, r.withKeyOrApp(r.MCP.Serve), r.ownHost)
	}
}

// mcpPaths answer alike. A redirect would not do: clients drop the key, or the body, when they follow one.
var mcpPaths = []string{"/mcp", "/mcp/"}

const resourceMetadata = "/.well-known/oauth-protected-resource"

func (r *router) addOAuth(e *echo.Echo) {
	server := oauth.Server{Apps: r.Pages.Apps}
	e.GET(resourceMetadata, server.Resource)
	for _, path := range mcpPaths {
		e.GET(resourceMetadata+path, server.Resource)
	}
	e.GET("/.well-known/oauth-authorization-server", server.Metadata)
	e.POST("/oauth/register", server.Register)
	e.POST("/oauth/token", server.Token)
	e.POST("/oauth/revoke", server.Revoke)
	e.Match(getAndPost, "/oauth/authorize", r.signedIn(domain.RightToLook, r.Pages.Consent))
}
