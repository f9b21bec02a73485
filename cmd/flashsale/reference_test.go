package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

const (
	referencePath    = "../../docs/configuration.md"
	referenceCommand = "go test ./cmd/flashsale -run Reference -update"
	referenceIntro   = `# Configuration

Every command with its flags and environment variables. A flag beats its variable. A list is separated by commas,
and a duration is written like ` + "`500ms`, `30s` or `5m`" + `. The exit status is 0 for success, 1 for failure and 2 for wrong usage.

This page is generated from the program: ` + "`" + referenceCommand + "`.\n"
	referenceHeadings = "\n| Flag | Variable | Default | Meaning |\n|---|---|---|---|\n"
)

var update = flag.Bool("update", false, "rewrite docs/configuration.md")

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(newParser(t.Context(), &streams{}).Model.Leaves(true))
	if *update {
		require.NoError(t, os.WriteFile(referencePath, []byte(want), 0o644))
	}
	got, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	if string(got) != want {
		t.Fatal("docs/configuration.md is stale; regenerate it with: " + referenceCommand)
	}
}

// reference lists under each command its own flags, and at the end, once, the sets that several commands share.
func reference(commands []*kong.Node) string {
	sets := sharedFlags(commands)
	var page strings.Builder
	page.WriteString(referenceIntro)
	for _, command := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", command.Path(), command.Help)
		var rows, links []string
		for _, argument := range command.Positional {
			rows = append(rows, tableRow(code(argument.Summary()), "", "", argument.Help))
		}
		for _, row := range flagRows(command) {
			i := slices.IndexFunc(sets, func(set flagSet) bool { return slices.Contains(set.rows, row) })
			if i < 0 {
				rows = append(rows, row)
			} else if link := sets[i].link(); !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
		if len(links) > 0 {
			fmt.Fprintf(&page, "It takes the %s.\n", strings.Join(links, ", and the "))
		}
		if len(rows) > 0 {
			page.WriteString(referenceHeadings + strings.Join(rows, ""))
		}
	}
	for _, set := range sets {
		fmt.Fprintf(&page, "\n## Flags of %s\n%s%s", set.owners, referenceHeadings, strings.Join(set.rows, ""))
	}
	return page.String()
}

type flagSet struct {
	owners string
	rows   []string
}

func (s flagSet) link() string {
	return fmt.Sprintf("[flags of %s](#flags-of-%s)", s.owners, strings.NewReplacer(" ", "-", ",", "", "'", "").Replace(s.owners))
}

func sharedFlags(commands []*kong.Node) (sets []flagSet) {
	var rows []string
	owners := map[string][]string{}
	for _, command := range commands {
		for _, row := range flagRows(command) {
			if owners[row] = append(owners[row], command.Path()); len(owners[row]) == 2 {
				rows = append(rows, row)
			}
		}
	}
	for _, row := range rows {
		names := owners[row]
		title := strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
		if slices.Contains(names, "doctor") && slices.Contains(names, "preload") {
			title = "the operator's commands"
		}
		if i := slices.IndexFunc(sets, func(set flagSet) bool { return set.owners == title }); i >= 0 {
			sets[i].rows = append(sets[i].rows, row)
		} else {
			sets = append(sets, flagSet{title, []string{row}})
		}
	}
	// A flag or two is quicker to read in place.
	return slices.DeleteFunc(sets, func(set flagSet) bool { return len(set.rows) < 3 })
}

// flagRows keeps a secret's twin, --NAME-file, with the flag that it refers to.
func flagRows(command *kong.Node) (rows []string) {
	for i, f := range command.Flags {
		if i > 0 && f.Name == command.Flags[i-1].Name+"-file" {
			rows[len(rows)-1] += flagRow(f)
		} else {
			rows = append(rows, flagRow(f))
		}
	}
	return rows
}

func flagRow(f *kong.Flag) string {
	name := "--" + f.Name
	switch {
	case f.Tag.Negatable != "":
		name = "--[no-]" + f.Name
	case !f.IsBool():
		name += " " + cmp.Or(f.PlaceHolder, strings.ReplaceAll(f.Enum, ",", "|"), placeholderOf(f))
	}
	if f.Short != 0 {
		name = fmt.Sprintf("-%c, %s", f.Short, name)
	}
	fallback := code(f.Default)
	if f.Required {
		fallback = "required"
	}
	variables := slices.DeleteFunc(slices.Clone(f.Envs), func(name string) bool { return name == "-" })
	return tableRow(code(name), code(strings.Join(variables, ", ")), fallback, f.Help)
}

func placeholderOf(f *kong.Flag) string {
	if _, isDuration := f.Target.Interface().(time.Duration); isDuration {
		return "DURATION"
	} else if f.Target.CanInt() || f.Target.CanUint() || f.Target.CanFloat() {
		return "N"
	}
	return strings.ToUpper(f.Name)
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
