package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by scripts/dist. Any other build has the one that Go derives from the checkout.
var version string

type versionCommand struct {
	JSON bool `help:"Print the version as JSON."`
}

func (*versionCommand) Help() string { return examples("version", "version --json") }

func (c *versionCommand) Run(s *streams) error {
	release, platform := version, runtime.GOOS+"/"+runtime.GOARCH
	if build, ok := debug.ReadBuildInfo(); ok {
		release = cmp.Or(release, build.Main.Version)
	}
	if c.JSON {
		return json.NewEncoder(s.out).Encode(map[string]string{"version": release, "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintf(s.out, "flashsale %s (%s, %s)\n", release, runtime.Version(), platform)
	return err
}
