package helm

import "text/template/parse"

// shortBranch is the fixed cost up to which a branch of an if or a with makes no
// report of its own. What encloses it is charged, whether or not the branch runs.
const shortBranch = 256

// fixedCost is what running a list costs whatever the values, in bytes: the text
// that it writes, and an element for each stage of a pipeline.
func fixedCost(list *parse.ListNode) (bytes int) {
	if list == nil {
		return 0
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			bytes += len(node.Text)
		case *parse.ActionNode:
			bytes += stagesCost(node.Pipe)
			if text := literal(node.Pipe); text != nil {
				bytes += len(text.Text)
			}
		case *parse.IfNode:
			bytes += stagesCost(node.Pipe) + shortCost(node.BranchNode)
		case *parse.WithNode:
			bytes += stagesCost(node.Pipe) + shortCost(node.BranchNode)
		case *parse.RangeNode:
			bytes += stagesCost(node.Pipe)
		case *parse.TemplateNode:
			bytes += stagesCost(node.Pipe)
		}
	}
	return bytes
}

// stagesCost is that of the pipelines in a node, those in parentheses too.
func stagesCost(node parse.Node) (bytes int) {
	switch node := node.(type) {
	case *parse.ChainNode:
		return stagesCost(node.Node)
	case *parse.PipeNode:
		if node == nil {
			return 0
		}
		for _, stage := range node.Cmds {
			bytes += elementBytes
			for _, arg := range stage.Args {
				bytes += stagesCost(arg)
			}
		}
	}
	return bytes
}

// shortCost is the cost of the dearest branch that makes no report.
func shortCost(node parse.BranchNode) (bytes int) {
	for _, list := range []*parse.ListNode{node.List, node.ElseList} {
		if cost := fixedCost(list); cost <= shortBranch {
			bytes = max(bytes, cost)
		}
	}
	return bytes
}

// literal returns the string that is all of a pipeline, if one is. That is how charts write braces.
func literal(pipe *parse.PipeNode) *parse.StringNode {
	if len(pipe.Cmds) != 1 {
		return nil
	}
	text, _ := pipe.Cmds[0].Args[0].(*parse.StringNode)
	return text
}
