package funcs

// This file has the functions that search, encode or hash strings.

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// substringFunc defines a function, such as startswith, that looks for one string in another.
func substringFunc(test func(text, part string) bool) function.Function {
	call := func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}

	return define(call, param("string", cty.String), param("part", cty.String))
}

var replaceFunc = define(
	replace, param("string", cty.String), param("search", cty.String), param("replacement", cty.String),
)

// replace treats a search string between slashes as a regular expression.
func replace(args []cty.Value) (cty.Value, error) {
	text, search, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()

	isPattern := len(search) >= 2 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/")
	if !isPattern {
		if err := checkReplace(text, search, replacement); err != nil {
			return cty.NilVal, err
		}

		return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
	}

	pattern, err := regexp.Compile(search[1 : len(search)-1])
	if err != nil {
		return cty.NilVal, err
	}
	if err := checkReplacePattern(text, pattern, replacement); err != nil {
		return cty.NilVal, err
	}

	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}

var timeCmpFunc = define(timeCmp, param("a", cty.String), param("b", cty.String))

func timeCmp(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	if errA != nil || errB != nil {
		return cty.NilVal, errors.New("two RFC 3339 timestamps are required")
	}

	return cty.NumberIntVal(int64(a.Compare(b))), nil
}

var jsonEncodeFunc = define(jsonEncode, anyParam("value"))

// jsonEncode gives the same result as go-cty's function. It skips that function's
// search for marks and unknown values, which takes far longer than the encoding.
func jsonEncode(args []cty.Value) (cty.Value, error) {
	if args[0].IsNull() {
		return cty.StringVal("null"), nil
	}

	text, err := ctyjson.Marshal(args[0], args[0].Type())

	return cty.StringVal(string(text)), err
}

func utf8Text(data []byte) (string, error) {
	if !utf8.Valid(data) {
		return "", errors.New("the content is not UTF-8 text")
	}

	return string(data), nil
}

func base64Decode(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}

	return utf8Text(data)
}

func base64Gzip(text string) (string, error) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)

	if _, err := io.WriteString(writer, text); err != nil {
		return "", err
	}

	// Flush adds an empty block, which Terraform's result also has.
	if err := errors.Join(writer.Flush(), writer.Close()); err != nil {
		return "", err
	}

	return base64.StdEncoding.EncodeToString(compressed.Bytes()), nil
}

func base64Gunzip(text string) (string, error) {
	compressed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}

	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return "", err
	}

	var data bytes.Buffer
	if err := copyAtMost(&data, reader, MaxBytes); err != nil {
		return "", err
	}

	return data.String(), nil
}

// charsetFunc defines a function whose arguments are a string and the name of a
// character encoding.
func charsetFunc(transcode func(string, encoding.Encoding) (string, error)) function.Function {
	call := func(args []cty.Value) (cty.Value, error) {
		charset, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || charset == nil {
			return cty.NilVal, function.NewArgErrorf(1, "not the IANA name of a supported encoding")
		}

		result, err := transcode(args[0].AsString(), charset)

		return cty.StringVal(result), err
	}

	return define(call, param("string", cty.String), param("encoding", cty.String))
}

func textEncodeBase64(text string, charset encoding.Encoding) (string, error) {
	data, err := charset.NewEncoder().Bytes([]byte(text))

	return base64.StdEncoding.EncodeToString(data), err
}

func textDecodeBase64(text string, charset encoding.Encoding) (string, error) {
	encoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}

	// A decoder writes the replacement character for invalid input instead of failing.
	decoded, err := charset.NewDecoder().Bytes(encoded)
	if err != nil || bytes.Contains(decoded, []byte(string(utf8.RuneError))) {
		return "", errors.New("the content is not valid in that encoding")
	}

	return string(decoded), nil
}

var hashAlgorithms = []struct {
	name    string
	newHash func() hash.Hash
	encode  func([]byte) string
}{
	{name: "md5", newHash: md5.New, encode: hex.EncodeToString},
	{name: "sha1", newHash: sha1.New, encode: hex.EncodeToString},
	{name: "sha256", newHash: sha256.New, encode: hex.EncodeToString},
	{name: "sha512", newHash: sha512.New, encode: hex.EncodeToString},
	{name: "base64sha256", newHash: sha256.New, encode: base64.StdEncoding.EncodeToString},
	{name: "base64sha512", newHash: sha512.New, encode: base64.StdEncoding.EncodeToString},
}

// hashFunctions returns two functions for each algorithm: one that hashes a string,
// such as md5, and one that hashes a file, such as filemd5.
func hashFunctions(files Files) map[string]function.Function {
	functions := map[string]function.Function{}

	for _, algorithm := range hashAlgorithms {
		functions[algorithm.name] = stringFunc(func(text string) (string, error) {
			digest := algorithm.newHash()
			_, err := io.WriteString(digest, text)

			return algorithm.encode(digest.Sum(nil)), err
		})

		functions["file"+algorithm.name] = stringFunc(func(path string) (string, error) {
			digest := algorithm.newHash()
			err := files.copyTo(digest, path, MaxHashedBytes)

			return algorithm.encode(digest.Sum(nil)), err
		})
	}

	return functions
}
