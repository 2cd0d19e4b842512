//go:build ignore

// Asks before it runs a function of its own. Run it with: go run ask.go
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
)

func main() {
	if err := ask(`{"tool": "local.shell", "args": {"command": "echo Hello"}, "wait": 55}`); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Hello")
}

// ask returns nil only if the call may go ahead.
func ask(call string) error {
	for {
		request, err := http.NewRequest(
			http.MethodPost,
			os.Getenv("COUNTERSIGN_URL")+"/api/v1/calls",
			strings.NewReader(call),
		)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+os.Getenv("COUNTERSIGN_KEY"))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		switch response.StatusCode {
		case http.StatusOK:
			return nil
		case http.StatusAccepted: // it is still waiting for a signature
		default:
			return errors.New(string(answer))
		}
	}
}
