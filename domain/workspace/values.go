package workspace

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

// The parsers of single values, as people type them.

func parseText(text string) (string, error) { return text, nil }

func parseName[Name ~string](text string) (Name, error) {
	name := strings.TrimSpace(text)
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "", domain.Errorf(domain.CodeInvalid, "%.80q is no name: it needs 1 to 200 visible characters, on one line", text)
	}
	return Name(name), nil
}

// A module's name is joined to its tools' by a dot, and over MCP by two underscores.
var moduleName = regexp.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`)

func parseModuleName(text string) (domain.ModuleName, error) {
	name := strings.TrimSpace(text)
	if !moduleName.MatchString(name) || len(name) > 40 {
		return "", fmt.Errorf("%.80q is no module name: use up to 40 letters and digits, with single - or _ between", text)
	}
	return domain.ModuleName(name), nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func parseHint(text string) (*bool, error) {
	hint, err := parseSwitch(text)
	return &hint, err
}

func parseKeep(text string) (int, error) {
	const most = 1_000_000
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 0 || count > most {
		return 0, fmt.Errorf("%q is no whole number from 0 to %d", text, most)
	}
	return count, nil
}

func durationUpTo(most time.Duration) func(string) (domain.Duration, error) {
	return func(text string) (domain.Duration, error) {
		typed := strings.ToLower(strings.ReplaceAll(text, " ", ""))
		length, err := time.ParseDuration(typed)
		if days, inDays := strings.CutSuffix(typed, "d"); inDays {
			length, err = time.ParseDuration(days + "h")
			length = 24 * min(length, most)
		}
		if err != nil || length < time.Millisecond || length > most {
			return 0, fmt.Errorf("%q is no length of time up to %s: write a number and its unit, such as 20s, 5m, 24h or 7d", text, domain.Duration(most))
		}
		return domain.Duration(length.Truncate(time.Millisecond)), nil
	}
}

// parseTime takes a time with no zone as UTC, as YAML does.
func parseTime(text string) (time.Time, error) {
	typed := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		// The zero time stands for "never", so the year 1 must not get through.
		if at, err := time.Parse(layout, typed); err == nil && at.Year() >= 1970 {
			return at.UTC().Truncate(time.Microsecond), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time: write it as 2027-03-01 or 2027-03-01T09:30:00Z", text)
}

func parseURL(text string) (string, error) {
	link, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || link.Scheme != "http" && link.Scheme != "https" || link.Hostname() == "":
		return "", errors.New("this is no URL that starts with http:// or https://")
	case link.User != nil:
		return "", errors.New("a URL is shown and logged, so it must hold no user name or password: put them in headers")
	case variable.MatchString(text):
		return "", errors.New("${…} works only in headers, env and key")
	}
	return link.String(), nil
}
