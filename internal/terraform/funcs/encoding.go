package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

var urlDecodeFunc = stringFunc(url.QueryUnescape)

func utf8Text(data []byte, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) {
		return "", errors.New("the content is not UTF-8 text")
	}
	return string(data), nil
}

func base64Decode(text string) (string, error) {
	return utf8Text(base64.StdEncoding.DecodeString(text))
}

func base64Gzip(text string) (string, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	// The engines' output holds the empty block that a flush adds.
	err = errors.Join(err, w.Flush(), w.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func base64Gunzip(text string) (string, error) {
	packed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", err
	}
	var data bytes.Buffer
	if err := copyAtMost(&data, r, MaxBytes); err != nil {
		return "", err
	}
	return data.String(), nil
}

var textEncodeFunc = charsetFunc(func(text string, charset encoding.Encoding) (string, error) {
	data, err := charset.NewEncoder().Bytes([]byte(text))
	return base64.StdEncoding.EncodeToString(data), err
})

var textDecodeFunc = charsetFunc(func(text string, charset encoding.Encoding) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}
	data, err = charset.NewDecoder().Bytes(data)
	if err != nil || bytes.Contains(data, []byte(string(utf8.RuneError))) {
		return "", errors.New("the content is not valid in that encoding")
	}
	return string(data), nil
})

func charsetFunc(impl func(string, encoding.Encoding) (string, error)) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		charset, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || charset == nil {
			return cty.NilVal, function.NewArgErrorf(1, "not the IANA name of a supported encoding")
		}
		result, err := impl(args[0].AsString(), charset)
		return cty.StringVal(result), err
	}, param("string", cty.String), param("encoding", cty.String))
}

// jsonEncodeFunc is go-cty's, less its search for marks and unknowns, which takes far longer than the encoding.
var jsonEncodeFunc = define(func(args []cty.Value) (cty.Value, error) {
	if args[0].IsNull() {
		return cty.StringVal("null"), nil
	}
	text, err := ctyjson.Marshal(args[0], args[0].Type())
	return cty.StringVal(string(text)), err
}, *nullable("value"))
