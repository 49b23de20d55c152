package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestInitNeverOverwrites(t *testing.T) {
	dir := sweepDir(t, "mine")
	neurosweep(t, dir, "init").expect(t, 2, "already exists", "--file")
	neurosweep(t, dir, "init", "hopfeild").expect(t, 2, `did you mean "hopfield"?`)
	neurosweep(t, dir, "init", "LIF", "--file", "my lif.yaml").expect(t, 0, "neurosweep run 'my lif.yaml'")
	if printed := neurosweep(t, dir, "init", "lif", "--file", "-").expect(t, 0).stdout; printed != readText(t, dir, "my lif.yaml") {
		t.Errorf("init prints another file than it writes:\n%s", printed)
	}
	if text := readText(t, dir, "experiments.yaml"); text != "mine" {
		t.Errorf("the user's file now holds %q", text)
	}
}

func TestAKindWithNoExampleGetsAStarter(t *testing.T) {
	dir := t.TempDir()
	withCoin(t, dir, "init", "coin").expect(t, 0)
	runCoins(t, dir).expect(t, 0, "100 new runs")
}

func TestKindsListsParametersAndColumns(t *testing.T) {
	dir := t.TempDir()
	withCoin(t, dir, "kinds").expect(t, 0, "separability", "A coin for testing sweeps")
	neurosweep(t, dir, "kinds", "lif").expect(t, 0, "default 15 mV", "threshold_mv", "rate_hz", "record: {voltage: true}")
}

func TestSchemaCoversAddedKinds(t *testing.T) {
	var schema struct{ Definitions map[string]any }
	if err := json.Unmarshal([]byte(withCoin(t, t.TempDir(), "schema").expect(t, 0).stdout), &schema); err != nil || schema.Definitions["coin"] == nil {
		t.Errorf("the schema lacks the kind: %v", err)
	}
}

func TestVersionNamesTheInstructionSetInUse(t *testing.T) {
	t.Setenv("NEUROSWEEP_ISA", "portable")
	if said := neurosweep(t, t.TempDir(), "version").expect(t, 0, "instruction set: portable").stdout; !strings.HasPrefix(said, "neurosweep ") {
		t.Errorf("version says %s", said)
	}
}
