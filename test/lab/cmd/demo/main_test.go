package main

import "testing"

func TestRecordedDemoNeedsOnlyGo(t *testing.T) {
	if err := run(true); err != nil {
		t.Fatal(err)
	}
}
