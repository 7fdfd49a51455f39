package splitter

// Change is what a stage is expected to do to one instance. If neither Forecast nor
// Confirmed is set, it comes from Terraform's own plan.
type Change struct {
	// Address has [*] for a key that is not known yet.
	Address string `json:"address"`
	Action  Action `json:"action"`
	// MovedFrom is the instance's address in the state, when that differs.
	MovedFrom string `json:"moved_from,omitempty"`
	// Forecast is set when Terraform has not planned the change yet.
	Forecast bool `json:"forecast,omitempty"`
	// Confirmed is set when the failed plan hid the change, and the preview plan showed it.
	Confirmed bool `json:"confirmed,omitempty"`
	// Attributes names what an update changes, or what forces a replacement, in sorted order.
	// It never holds a map's key, which may be a secret.
	Attributes []string `json:"attributes,omitempty"`
	// Because says why an object is replaced or deleted, if no attribute is the reason.
	Because ActionReason `json:"because,omitempty"`
	// LostWith names the instances whose replacement or delete takes a lost object along.
	LostWith []string `json:"lost_with,omitempty"`
	// CreatesFirst is set on a replacement that deletes the old object last.
	CreatesFirst bool `json:"creates_first,omitempty"`
	// ForgetsOld is set on a replacement that removes the old object from the state, and does not destroy it.
	ForgetsOld bool `json:"forgets_old,omitempty"`
}

// Action is a kind of change. Real plans, the forecast and stage plans all use this type.
type Action string

// The kinds of change.
const (
	// NoOp is the zero value, so that an instance with no action is unchanged.
	NoOp    Action = ""
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	// Read is a data source that is deferred to the apply.
	Read Action = "read"
	// Import imports an object, and Move gives one a new address.
	Import Action = "import"
	Move   Action = "move"
	// Forget removes an object from the state, and does not delete it.
	Forget Action = "forget"
	// Undecided is an existing instance that may be kept, changed, replaced
	// or deleted: which of these depends on the result of an earlier stage.
	Undecided Action = "undecided"
)

// These two actions clean up after a failed apply, which a review covers differently from
// other deletes. Only a [PlannedChange] has them. A stage plan lists a Replace or a Delete,
// and gives the reason in [Change.Because].
const (
	// ReplaceTainted replaces an instance whose creation failed.
	ReplaceTainted Action = "tainted"
	// DeleteDeposed deletes the old object that a replacement left behind.
	DeleteDeposed Action = "deposed"
)

// String returns the name of the action, which is "no-op" for NoOp.
func (a Action) String() string {
	if a == NoOp {
		return "no-op"
	}

	return string(a)
}

// Destroys reports whether the action is sure to delete an object.
func (a Action) Destroys() bool {
	return a == Delete || a == Replace || a == ReplaceTainted || a == DeleteDeposed
}

// Removes reports whether the action is sure to delete an object, or to remove it from the state.
func (a Action) Removes() bool { return a.Destroys() || a == Forget }

// ActionReason says why an object is replaced or deleted.
type ActionReason string

const (
	// Tainted is an object whose creation failed.
	Tainted ActionReason = "tainted"
	// Triggered is a replacement by replace_triggered_by.
	Triggered ActionReason = "triggered"
	// BlockRemoved is an object whose block was removed from the configuration.
	BlockRemoved ActionReason = "block_removed"
	// KeyRemoved is an object whose key is no longer in its count or for_each.
	KeyRemoved ActionReason = "key_removed"
	// Deposed is an object that an earlier replacement left behind.
	Deposed ActionReason = "deposed"
	// Lost is an object that disappears when its cluster, server, CRD or namespace is replaced.
	// It is listed as a replacement in the stage that creates it again.
	Lost ActionReason = "lost"
)
