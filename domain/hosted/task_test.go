package hosted

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATaskAsItIsTyped(t *testing.T) {
	fields := []Field{
		{Name: "Due", Type: FieldDate},
		{Name: "Cost", Type: FieldNumber},
		{Name: "Team", Type: FieldText},
	}
	got, err := Brief{
		Title:  " Call\tthe  bank ",
		Values: map[string]string{"due": " 2027-03-01", "COST": "12.5", "Team": " "},
	}.tidied(fields)
	require.NoError(t, err)
	assert.Equal(t, Brief{Title: "Call the bank", Values: map[string]string{"Due": "2027-03-01", "Cost": "12.5"}}, got)

	for cause, brief := range map[string]Brief{
		"needs a title":     {Title: " \n"},
		"200":               {Title: strings.Repeat("a", 201)},
		`no field "Colour"`: {Title: "a", Values: map[string]string{"Colour": "red"}},
		"is no date":        {Title: "a", Values: map[string]string{"Due": "1/3/2027"}},
		"twelve":            {Title: "a", Values: map[string]string{"Cost": "twelve"}},
	} {
		_, err := brief.tidied(fields)
		assert.ErrorContains(t, err, cause)
	}
}
