package planjson_test

import (
	"fmt"
	"log"
	"os"

	"tfsplit/planjson"
)

func ExampleReadSaved() {
	// What "terraform plan -json" printed.
	stream, err := os.Open("../fixtures/diagnostics/manifests/recorded/terraform-1.15.5.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = stream.Close() }()

	run, err := planjson.ReadSaved(stream, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, d := range run.Errors() {
		if d.Class.Cause == planjson.MissingNamespace {
			fmt.Printf("%s:%d: %s needs the namespace %q\n", d.Range.File, d.Range.Line, d.Address, d.Class.Namespace)
		}
	}
	// Output: main.tf:31: kubernetes_manifest.schemaless needs the namespace "absent"
}
