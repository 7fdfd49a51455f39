package splitter_test

import (
	"fmt"
	"log"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

func ExampleSplit() {
	var g splitter.Graph
	create := func(text string) (block, instance splitter.Node) {
		address, err := addrs.ParseInstance(text)
		if err != nil {
			log.Fatal(err)
		}
		block = g.AddBlock(splitter.Block{Address: address})
		return block, g.AddInstance(block, splitter.Instance{Address: address, Action: splitter.Create})
	}
	namespace, _ := create("kubernetes_namespace_v1.balancer")
	release, operator := create("helm_release.balancer")
	_, pool := create("kubernetes_manifest.pool")
	create("helm_release.web")
	g.AddDependency(release, namespace)
	g.AddBarrier(splitter.Barrier{
		Supplier: operator,
		Consumer: pool,
		Reason:   splitter.Reason{Kind: splitter.BarrierCRD},
	})

	schedule, err := splitter.Split(&g, splitter.Minimal)
	if err != nil {
		log.Fatal(err)
	}
	for i, stage := range schedule.Plan().Stages {
		fmt.Println("stage", i+1, stage.Targets)
		for _, change := range stage.Changes {
			fmt.Println(" ", change.Action, change.Address)
		}
	}
	// Output:
	// stage 1 [helm_release.balancer]
	//   create helm_release.balancer
	//   create kubernetes_namespace_v1.balancer
	// stage 2 []
	//   create helm_release.web
	//   create kubernetes_manifest.pool
}
