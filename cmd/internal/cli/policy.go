package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace/file"
)

type policyTestCommand struct {
	JSON      bool     `help:"Print a line of JSON for each test."`
	Workspace []string `placeholder:"FILE" sep:"none" help:"A workspace file for the tests to run on top of, such as an export."`
	Files     []string `arg:"" name:"file" help:"Workspace files with tests."`
}

func (cmd *policyTestCommand) Run(c Console) error {
	var under []*file.File
	for _, path := range cmd.Workspace {
		read, err := readWorkspaceFile(path)
		if err != nil {
			return err
		}
		under = append(under, read)
	}
	var ran, failed int
	var unreadable error
	for _, path := range cmd.Files {
		results, err := testFile(c, path, under)
		unreadable = errors.Join(unreadable, err)
		for _, result := range results {
			if err := cmd.report(c, path, result); err != nil {
				return err
			}
			ran++
			if result.Failure != "" {
				failed++
			}
		}
	}
	switch {
	case failed > 0:
		return errors.Join(unreadable, fmt.Errorf("%d of %d tests failed", failed, ran))
	case unreadable == nil && ran == 0:
		return errors.New("there are no tests to run")
	case unreadable == nil:
		c.remark("%d passed", ran)
	}
	return unreadable
}

func testFile(c Console, path string, under []*file.File) ([]file.TestResult, error) {
	read, err := readWorkspaceFile(path)
	if err != nil {
		return nil, err
	}
	results, warnings, err := read.Test(time.Now(), under...)
	if err == nil && len(results) == 0 {
		warnings = append(warnings, path+": warning: the file has no tests")
	}
	for _, warning := range warnings {
		c.remark("%s", warning)
	}
	return results, err
}

func (cmd *policyTestCommand) report(c Console, path string, result file.TestResult) error {
	switch {
	case cmd.JSON:
		return json.NewEncoder(c.Out).Encode(struct {
			Name    string        `json:"name"`
			Verdict domain.Effect `json:"verdict"`
			Reason  domain.Reason `json:"reason"`
			Class   domain.Class  `json:"class"`
			OK      bool          `json:"ok"`
		}{result.Name, result.Got.Effect, result.Got.Reason, result.Got.Class, result.Failure == ""})
	case result.Failure == "":
		c.print("ok    %s", result.Name)
	default:
		c.print("FAIL  %s\n      %s:%d: %s. %s", result.Name, path, result.Line, result.Failure, result.Got.Message)
	}
	return nil
}
