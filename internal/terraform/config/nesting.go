package config

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// maxNesting limits the brackets that are open at once.
	maxNesting = 1000

	// maxOperators limits the operators of one expression, because the parser
	// recurses for each of them too.
	maxOperators = 20_000

	// maxTokens limits the tokens of one file, because each costs the parser
	// hundreds of bytes.
	maxTokens = 2_000_000
)

// CheckNesting returns an error for HCL text that would overflow the parser's
// stack or fill the memory. Go can recover from neither.
func CheckNesting(text []byte) error {
	if estimateTokens(text) > maxTokens {
		return fmt.Errorf(
			"it has more than %d tokens, which is past tfsplit's limit: split it into several files",
			maxTokens)
	}

	// Counting bytes is fast, but also counts what is inside strings. Only text
	// that looks too deep is given to the lexer.
	if bytesNestTooDeeply(text) && tokensNestTooDeeply(text) {
		return fmt.Errorf(
			"an expression nests more than %d deep, or has more than %d operators, which is past tfsplit's limit: "+
				"move parts of it into locals",
			maxNesting, maxOperators)
	}

	return nil
}

// estimateTokens counts words, signs and line ends, in strings and comments
// too. The lexer makes at most about as many tokens.
func estimateTokens(text []byte) int {
	count := 0
	inWord := false

	for _, c := range text {
		isWord := isWordByte(c)
		startsWord := isWord && !inWord
		isSign := !isWord && c != ' ' && c != '\t'
		if startsWord || isSign {
			count++
		}
		inWord = isWord
	}

	return count
}

func isWordByte(c byte) bool {
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_'
}

func bytesNestTooDeeply(text []byte) bool {
	var depth, operators int

	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//")) {
			continue
		}

		for i, c := range line {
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
				// An assignment starts a new expression. The sign in == or >= does not.
				if i > 0 && bytes.HasPrefix(line[i-1:], []byte(" = ")) {
					operators = 0
				}
			}

			if depth > maxNesting || operators > maxOperators {
				return true
			}
		}
	}

	return false
}

func tokensNestTooDeeply(text []byte) bool {
	// The parser reports invalid tokens later.
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)

	var depth, operators int
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenMinus, hclsyntax.TokenPlus,
			hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenLessThan,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenAnd, hclsyntax.TokenOr:
			operators++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			operators = 0
		}

		if depth > maxNesting || operators > maxOperators {
			return true
		}
	}

	return false
}
