package providers

import "tfsplit/planjson"

var null = Provider{
	Type:     "null",
	Effect:   planjson.Replace,
	Defaults: Defaults{},
}
