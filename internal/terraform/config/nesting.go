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
	// maxTokens bounds the words and signs of one file, each of which costs the parser hundreds of bytes.
	maxTokens = 2_000_000
)

// CheckNesting refuses HCL text that would overflow the parser's stack, or fill the
// memory. It counts bytes, which is fast, and only lexes text that looks too deep.
func CheckNesting(text []byte) error {
	if countTokens(text) > maxTokens {
		return fmt.Errorf("it has more than %d words and signs, which is past tfsplit's limit: split it into several files", maxTokens)
	}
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

// countTokens counts words, signs and line ends, in strings and comments too. The lexer makes about as many tokens at most.
func countTokens(text []byte) int {
	count, inWord := 0, false
	for _, c := range text {
		isWord := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_'
		if isWord && !inWord || !isWord && c != ' ' && c != '\t' {
			count++
		}
		inWord = isWord
	}
	return count
}

// confirmNesting counts again by tokens, which leaves strings and comments out.
func confirmNesting(text []byte) error {
	tooDeep := fmt.Errorf("an expression nests more than %d deep, or has more than %d operators, which is past tfsplit's limit", maxNesting, maxOperators)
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
