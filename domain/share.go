package domain

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Share is a part of some calls, in hundredths of a percent.
type Share int

// Percent is the unit that people write a share in.
const Percent Share = 100

var typedShare = regexp.MustCompile(`^(\d{1,3}(?:[.,]\d{1,2})?|[.,]\d{1,2})[\s\p{Zs}]*[%％]$`)

// ParseShare reads one such as 5% or 0.5%.
// It needs its sign: a bare 0.5 is half of the calls to some people, and one in 200 to others.
func ParseShare(text string) (Share, error) {
	typed := strings.TrimSpace(text)
	if typed == "0" {
		return 0, nil
	}
	if match := typedShare.FindStringSubmatch(typed); match != nil {
		percent, _ := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64) // the pattern has checked it
		if percent <= 100 {
			return Share(math.Round(percent * float64(Percent))), nil
		}
	}
	return 0, Errorf(CodeInvalid, "%.80q is no share from 0.01%% to 100%%: write it with its sign, as in 5%%", text)
}

func (s Share) String() string {
	return strconv.FormatFloat(float64(s)/float64(Percent), 'f', -1, 64) + "%"
}

// MarshalText writes what ParseShare reads.
func (s Share) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Picks reports whether a call is in the share.
// Its ID is random, and its caller learns it only with the verdict, so no call can be worded to get past.
func (s Share) Picks(call RequestID) bool {
	if s == 0 {
		return false
	}
	lot := sha256.Sum256([]byte(call))
	return binary.BigEndian.Uint64(lot[:])%uint64(100*Percent) < uint64(s)
}
