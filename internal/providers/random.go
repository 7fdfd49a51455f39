package providers

import "tfsplit/splitter"

var random = Provider{
	Type:        "random",
	IsStateOnly: true,
	Effect:      splitter.Replace,
	Defaults: Defaults{
		"length":    "2",
		"separator": "-",
		"lower":     "true",
		"upper":     "true",
		"numeric":   "true",
		"special":   "true",
	}.withEmpty(
		"prefix", "seed", "result_count", "override_special", "min_lower", "min_upper", "min_numeric", "min_special",
	),
	resources: map[string]Resource{
		"random_password": {Sensitive: []string{"result", "bcrypt_hash"}},
		"random_bytes":    {Sensitive: []string{"base64", "hex"}},
	},
}
