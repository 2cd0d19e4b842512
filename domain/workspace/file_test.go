package workspace_test

import (
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
)

func init() {
	workspace.MergeFile = func(text string, draft *domain.Workspace) error {
		parsed, err := file.Read("w.yaml", strings.NewReader(text))
		if err != nil {
			return err
		}
		_, err = parsed.MergeInto(draft, secret.Key{}, file.ApplyOptions{})
		return err
	}
}
