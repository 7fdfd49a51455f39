package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"

	"github.com/zclconf/go-cty/cty/function"
)

var hashes = []struct {
	name   string
	start  func() hash.Hash
	encode func([]byte) string
}{
	{"md5", md5.New, hex.EncodeToString},
	{"sha1", sha1.New, hex.EncodeToString},
	{"sha256", sha256.New, hex.EncodeToString},
	{"sha512", sha512.New, hex.EncodeToString},
	{"base64sha256", sha256.New, base64.StdEncoding.EncodeToString},
	{"base64sha512", sha512.New, base64.StdEncoding.EncodeToString},
}

// hashFunctions returns each hash twice: of a string, and of a file.
func hashFunctions(files Files) map[string]function.Function {
	functions := map[string]function.Function{}
	for _, h := range hashes {
		functions[h.name] = stringFunc(func(text string) (string, error) {
			digest := h.start()
			_, err := io.WriteString(digest, text)
			return h.encode(digest.Sum(nil)), err
		})
		functions["file"+h.name] = stringFunc(func(path string) (string, error) {
			digest := h.start()
			err := files.copy(digest, path, MaxHashedBytes)
			return h.encode(digest.Sum(nil)), err
		})
	}
	return functions
}
