package config

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxNesting = 1000
	// maxOperators bounds the operators of one expression, each of which nests too.
	maxOperators = 20_000
)

// CheckNesting refuses HCL text that would overflow the parser's stack. It
// counts bytes, which is fast, and only lexes text that looks too deep.
func CheckNesting(text []byte) error {
	depth, operators := 0, 0
	for line := range bytes.Lines(text) {
		trimmed := bytes.TrimSpace(line)
		if bytes.HasPrefix(trimmed, []byte("#")) || bytes.HasPrefix(trimmed, []byte("//")) {
			continue
		}
		for i, c := range trimmed {
			switch c {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth = max(depth-1, 0)
			case '!', '?', '-', '+', '*', '/', '%', '<', '>', '&', '|':
				operators++
			case ',':
				operators = 0
			case '=':
				if i > 0 && i+1 < len(trimmed) && trimmed[i-1] == ' ' && trimmed[i+1] == ' ' {
					operators = 0
				}
			}
			if depth > maxNesting || operators > maxOperators {
				return confirmNesting(text)
			}
		}
	}
	return nil
}

// confirmNesting counts again by tokens, which leaves strings and comments out.
func confirmNesting(text []byte) error {
	tooDeep := fmt.Errorf("an expression nests more than %d deep, or has more than %d operators, which is past tfsplit's limit", maxNesting, maxOperators)
	// Tokens take about a hundred bytes each, so text that is nearly all punctuation is not lexed.
	const maxPunctuation = 1 << 20
	punctuation := 0
	for _, c := range []byte("([{!?-+*/%<>&|") {
		punctuation += bytes.Count(text, []byte{c})
	}
	if punctuation > maxPunctuation {
		return tooDeep
	}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenLessThan, hclsyntax.TokenGreaterThan, hclsyntax.TokenAnd, hclsyntax.TokenOr:
			operators++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			operators = 0
		default:
		}
		if depth > maxNesting || operators > maxOperators {
			return tooDeep
		}
	}
	return nil
}
