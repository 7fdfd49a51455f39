package providers

var time = Provider{
	Type:        "time",
	IsStateOnly: true,
	Defaults: Defaults{}.withEmpty(
		"create_duration", "destroy_duration",
		"offset_years", "offset_months", "offset_days", "offset_hours", "offset_minutes", "offset_seconds",
		"rotation_years", "rotation_months", "rotation_days", "rotation_hours", "rotation_minutes",
	),
}
