package splitter

// evaluatedOutputs returns the root outputs that the engine evaluates in this
// stage: those that depend on some block, and on none that the stage leaves out.
func (s *selection) evaluatedOutputs() []Output {
	type reach struct{ some, missing bool }
	memo := map[Node]reach{}
	var blocksOf func(Node) reach
	blocksOf = func(n Node) reach {
		if s.graph.nodes[n].kind == blockNode {
			return reach{some: true, missing: !s.has(n)}
		}
		r, ok := memo[n]
		if !ok {
			memo[n] = r
			for _, dependency := range s.graph.nodes[n].dependencies {
				below := blocksOf(dependency)
				r = reach{r.some || below.some, r.missing || below.missing}
			}
			memo[n] = r
		}
		return r
	}
	var evaluated []Output
	for _, output := range s.graph.outputs {
		if r := blocksOf(output.Node); r.some && !r.missing {
			evaluated = append(evaluated, output)
		}
	}
	return evaluated
}

// nearestBlocks visits the blocks that are among nodes, or that they reach through values alone.
func (g *Graph) nearestBlocks(nodes []Node, seen map[Node]bool, visit func(block Node)) {
	for _, n := range nodes {
		switch {
		case seen[n]:
		case g.nodes[n].kind == blockNode:
			seen[n] = true
			visit(n)
		default:
			seen[n] = true
			g.nearestBlocks(g.nodes[n].dependencies, seen, visit)
		}
	}
}

// completeOutputs takes what the evaluated outputs would fail or crash without.
func (s *selection) completeOutputs() {
	indexed, checked := map[Node]bool{}, map[Node]bool{}
	for _, output := range s.evaluatedOutputs() {
		why := cause{kind: added, by: output.Node, addition: TieOutput}
		if output.Indexes {
			s.graph.nearestBlocks([]Node{output.Node}, indexed, func(block Node) {
				for _, instance := range s.graph.nodes[block].instances {
					// A data source that a plan leaves out is not read, and so is missing too.
					missing := !s.graph.managedBlock(block) || !s.applied(instance) && s.graph.nodes[instance].makesKey()
					if missing && !s.blocked(instance) {
						s.take(instance, why)
					}
				}
			})
		}
		s.graph.nearestBlocks(output.Checks, checked, func(block Node) {
			if s.levels.stage[whole(block)] <= s.number {
				for _, instance := range s.graph.nodes[block].instances {
					s.take(instance, why)
				}
			}
		})
	}
}

// makesKey reports whether the instance is not in the state yet.
func (i Instance) makesKey() bool { return i.Action == Create || i.Action == Import }

// reportOutputs records the checks of evaluated outputs that are still left out.
func (s *selection) reportOutputs() {
	for _, output := range s.evaluatedOutputs() {
		s.graph.nearestBlocks(output.Checks, map[Node]bool{}, func(block Node) {
			if !s.has(block) && s.levels.stage[whole(block)] > s.number {
				s.breakTie(TieOutput, output.Node, block)
			}
		})
	}
}
