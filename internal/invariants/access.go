package invariants

// access has the rules of keys and sign-ins.
var access = []invariant{{
	"sign-in link %[1]d is kept, although its key, %[3]d, may not make links",
	`SELECT l.id, k.id AS has FROM sign_in_links l JOIN api_keys k ON k.hash = l.key_hash WHERE k.role <> 'admin' AND NOT k.sign_in_links`,
}}
