package providers

import "tfsplit/splitter"

var null = Provider{
	Type:        "null",
	IsStateOnly: true,
	Effect:      splitter.Replace,
	Defaults:    Defaults{},
}
