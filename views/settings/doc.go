// Package settings draws the pages for the workspace's settings: channels, webhooks, models and single sign-on.
package settings
