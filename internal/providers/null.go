package providers

import "tfsplit/planjson"

var null = Provider{
	Type:        "null",
	IsStateOnly: true,
	Effect:      planjson.Replace,
	Defaults:    Defaults{},
}
