package invariants

// CheckIn is [Check] inside a transaction, which a test can roll back to undo its damage.
var CheckIn = check
