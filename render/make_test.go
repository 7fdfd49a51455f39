//go:build e2e

package render_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/render"
	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

func TestMakeRunsStagesInOrder(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	m.fails(m.Run("make", "-f", "stages.mk", "AUTO_APPROVE=0"), "AUTO_APPROVE=1")
	m.fails(m.Run("make", "-f", "stages.mk", "THROUGH=x"), "from 1 to 2")
	m.succeeds(m.converse(m.Command("make", "-f", "stages.mk", "THROUGH=1"), yes))
	m.wantCalls("apply", 1)
	m.must("make", "-j8", "-f", "stages.mk", "stage-2", "stage-1", "AUTO_APPROVE=1")
	m.wantCalls("apply", 2)
	labtest.Check(t, m.Converged())
}

func TestMakeTakesTheVariablesThatItsMessagesName(t *testing.T) {
	plan := oneStagePlan("terraform_data.a")
	plan.Run.Dir = "moved"
	plan.Steps = []splitter.Step{{
		Name: "delegate", Kind: splitter.StepPause, Text: "Call the registrar.", Due: true,
		After: []string{"terraform_data.zone"}, Before: []string{"terraform_data.a"},
	}}
	m := newModule(t, `resource "terraform_data" "a" {}`+"\n"+`resource "terraform_data" "unreviewed" {}`, plan)

	args := []string{"-f", "stages.mk", "AUTO_APPROVE=1"}
	for _, advice := range []struct{ named, given string }{
		{"TFSPLIT_DIR", "TFSPLIT_DIR=."},
		{"DONE=", "DONE=delegate"},
		{"ALLOW=unreviewed", "ALLOW=unreviewed"},
	} {
		m.fails(m.Run("make", args...), advice.named)
		args = append(args, advice.given)
	}

	m.must("make", args...)
	labtest.Check(t, m.Converged())
}

func TestMakeCanBeIncluded(t *testing.T) {
	m := newModule(t, "", planOf())
	for _, dir := range []string{"dev", "prod"} {
		plan := twoStagePlan()
		plan.Run.Dir = dir
		m.write(dir+"/main.tf", twoStages)
		m.write(dir+"/my stages.mk", written(t, render.Make, plan))
		plan.Destroy = true
		m.write(dir+".mk", written(t, render.Make, plan))
	}
	m.write("Makefile",
		"export\nTERRAFORM = ../path/terraform\ninclude dev/my\\ stages.mk prod/my\\ stages.mk dev.mk prod.mk\nmine apply stage-1:\n\t@echo mine\n")
	if result := m.must("make"); result.Output() != "mine\n" {
		t.Fatalf("the default goal was taken over, or targets clash:\n%s", result)
	}
	m.must("make", "-j8", "tfsplit-dev-apply", "tfsplit-prod-stage-1", "AUTO_APPROVE=1")
	m.wantCalls("apply", 3)
	m.must("make", "-f", "prod/my stages.mk", "AUTO_APPROVE=1")
	m.wantCalls("apply", 4)
}

// Thousands of targets are far more than the 128 KB that one argument of a recipe may hold.
func TestRandomAddressesReachTheEngineAsTheyAre(t *testing.T) {
	pieces := append(strings.Split(`' " \ $ # % : ; & | * ? ~ ! ( ) { } [ ] < > = , - é ’ “ 🚀 endef $(shell ${ $$ %{`,
		" "), " ", "`", "\n", "\t", "\x00", "\u2028")
	pieces = append(pieces, awkwardKeys...)
	random := rand.New(rand.NewPCG(1, 2))
	key := func() (text string) {
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var targets []string
	for i := range 5000 {
		targets = append(targets, keyed(keyed("module.m", key())+fmt.Sprint(".terraform_data.a", i), key()))
	}
	m := newModule(t, "", planOf(targets))
	// The real engine cannot say what its arguments were.
	labtest.Check(t, m.Script("terraform", `case $1 in
version) echo Terraform v1.15.5 ;;
workspace) echo default ;;
plan) printf '%s\n' "$@" | sed -n 's/^-target=//p' >>targets; echo '{"add":0,"change":0,"remove":0,' ;;
esac`))
	commands := [][]string{
		{"dash", "apply.sh"}, {"busybox", "sh", "apply.sh"}, {"bash", "apply.sh"}, {"make", "-f", "stages.mk"},
	}
	for _, command := range commands {
		m.write("targets", "")
		m.must(command[0], command[1:]...)
		got, _ := m.Read("targets")
		if diff := cmp.Diff(strings.Join(targets, "\n")+"\n", got); diff != "" {
			t.Errorf("%v:\n%.2000s", command, diff)
		}
	}
	if _, err := m.Read("INJECTED"); err == nil {
		t.Error("a key ran as a command")
	}
}
