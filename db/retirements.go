package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
)

func retirementColumns(r *domain.Retirement) columns {
	return columns{
		{"noun", &r.Noun}, {"name", &r.Name}, {"cause", &r.Cause}, {"version", &r.Version}, {"at", optionalTime{&r.At}},
		{"restrictions", recordOf(&r.Restrictions)},
	}
}

func (t tx) loadRetirements(ctx context.Context, into *domain.Workspace) error {
	all, err := selectAll(ctx, t.queries, retirementColumns, `FROM retirements`)
	for _, retirement := range all {
		into.Retired[retirement.Ref] = retirement
	}
	return err
}

// saveRetirements stores those that a revision makes, and ends what was waiting on the names that they retire.
func (t tx) saveRetirements(ctx context.Context, before *domain.Workspace, revision workspace.Revision) error {
	after := revision.Workspace
	for name, retirement := range before.Retired {
		if after.Retired[name] == retirement {
			continue
		}
		if err := t.exec(ctx, `DELETE FROM retirements WHERE noun = $1 AND name = $2`, name.Noun, name.Name); err != nil {
			return err
		}
	}
	retired := map[domain.Noun][]string{}
	for name, retirement := range after.Retired {
		if before.Retired[name] == retirement {
			continue
		}
		retired[name.Noun] = append(retired[name.Noun], name.Name)
		if err := t.insert(ctx, "retirements", retirementColumns(&retirement)); err != nil {
			return err
		}
	}
	if len(retired) == 0 {
		return nil
	}
	// Always locks a request and then the workspace, so waiting here for a request could deadlock.
	open, err := selectAll(ctx, t.queries, requestColumns, `
		FROM requests WHERE status IN ('pending', 'signed')
			AND (split_part(tool, '.', 1) = ANY($1) OR tool = ANY($2) OR defined_as = ANY($2) OR agent = ANY($3) OR key = ANY($4) OR person = ANY($5))
		ORDER BY seq FOR UPDATE SKIP LOCKED`,
		arrayOf(new(retired[domain.NounModule])), arrayOf(new(retired[domain.NounTool])), arrayOf(new(retired[domain.NounAgent])),
		arrayOf(new(retired[domain.NounKey])), arrayOf(new(retired[domain.NounPerson])))
	if err != nil {
		return err
	}
	return gate.CancelRetired(ctx, t, after, open, revision.By, time.Now().UTC().Truncate(time.Microsecond))
}

// forgetAgent drops what is kept under the name of an agent that is removed, or that is new.
// A task that it finished keeps its run, and its figures stay in the totals of all callers.
func (t tx) forgetAgent(ctx context.Context, agent string) error {
	return t.exec(ctx, `
		WITH forgotten AS (DELETE FROM memories WHERE agent = $1),
			uncounted AS (DELETE FROM tallies WHERE agent = $1 RETURNING *),
			unnamed AS (
				INSERT INTO tallies SELECT day, person, '', tool, what, count FROM uncounted
				ON CONFLICT (day, person, agent, tool, what) DO UPDATE SET count = tallies.count + excluded.count)
		UPDATE tasks SET agent = '', done = `+taskStatus+` = 'done', run = CASE WHEN `+taskStatus+` = 'done' THEN run ELSE '' END
		WHERE agent = $1`, agent)
}
