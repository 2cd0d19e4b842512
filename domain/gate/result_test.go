package gate

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatAModelGetsOfAResult(t *testing.T) {
	const png = "iVBORw0KGgo="
	text := func(text string) string { return `{"type":"text","text":"` + text + `"}` }
	for _, c := range []struct{ content, structured, want, images string }{
		{content: text(strings.Repeat("é", 6000)), want: strings.Repeat("é", 6000)},
		{content: text(strings.Repeat("é", 100_001)), want: strings.Repeat("é", 100_000) + "\n[The answer is cut here, after 100000 of its 100001 characters. Ask for less at a time.]"},
		{content: text("Found."), structured: `{"id":9007199254740993}`, want: "Found.\n" + `{"id":9007199254740993}`},
		{content: text(`{ \"a\": 1 }`), structured: `{"a":1}`, want: `{ "a": 1 }`},
		{content: text("Hello"), structured: `{"result":"Hello"}`, want: "Hello"},
		{content: `{"type":"resource","resource":{"uri":"file:///a","text":"Hello"}}`, want: "[The resource file:///a:]\nHello"},
		{content: `{"type":"resource_link","uri":"file:///a","name":"a"}`, want: "[A link to the resource a: file:///a]"},
		{content: `{"type":"image","mimeType":"image/jpeg","data":"` + png + `"}`, want: "[Image 1 of this result]", images: `[{"type":"image/png","data":"` + png + `"}]`},
		{content: `{"type":"audio","mimeType":"audio/wav","data":"AAAA"}`, want: "[Left out: audio, audio/wav. You can be shown only text, and PNG, JPEG, GIF and WebP images.]"},
	} {
		structured := strings.TrimSuffix(`,"structuredContent":`+c.structured, `,"structuredContent":`)
		result := `{"content":[` + c.content + `]` + structured + "}"
		got, images := readResult(json.RawMessage(result)).forModel()
		assert.Equal(t, c.want, got)
		assert.Equal(t, c.images, string(images))
	}
}
