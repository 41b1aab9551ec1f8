package console

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
)

// pick is the rule of every merge: whoever changed a value wins, and if both did, they clash.
func pick[V comparable](base, mine, theirs V) (merged V, clashes bool) {
	switch {
	case mine == base, mine == theirs:
		return theirs, false
	case theirs == base:
		return mine, false
	}
	return theirs, true
}

// clash is something that two people have changed differently, as the inputs that each would have.
type clash struct {
	SKU, Field   string
	Mine, Theirs url.Values
}

// ask puts clashes in the form, which carries them until they are answered.
func (f *form) ask(clashes []clash) {
	f.clashes = clashes
	f.Del("clashes")
	if len(clashes) > 0 {
		encoded, _ := json.Marshal(clashes) // it is all strings
		f.Set("clashes", string(encoded))
	}
}

// Clashes returns those that wait for an answer.
func (f *form) Clashes() []clash {
	if f.clashes == nil && f.Has("clashes") && json.Unmarshal([]byte(f.Get("clashes")), &f.clashes) != nil {
		f.Del("clashes")
	}
	return f.clashes
}

// Shown puts one side of a clash into words.
func (f *form) Shown(inputs url.Values) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		text := strings.Join(inputs[name], ", ")
		switch {
		case text == "", strings.HasSuffix(name, ".unit"):
			continue
		case strings.HasSuffix(name, ".unlimited"):
			text = f.Lang.t("No limit")
		case inputs.Has(name + ".unit"):
			text += " " + f.Lang.term("unit.", inputs.Get(name+".unit"))
		case len(inputs) > 1:
			text = f.Lang.label(name) + f.Lang.t(": ") + text
		}
		words = append(words, text)
	}
	return strings.Join(words, " · ")
}

// settle fills the answers to the clashes in, and reports whether each has one.
func (f *form) settle() bool {
	for i, c := range f.Clashes() {
		name := fmt.Sprintf("choice[%d]", i)
		f.require(name)
		maps.Copy(f.Values, map[string]url.Values{"mine": c.Mine, "theirs": c.Theirs}[f.Get(name)])
	}
	if len(f.causes) > 0 {
		return false
	}
	for i := range f.Clashes() {
		f.Del(fmt.Sprintf("choice[%d]", i))
	}
	f.ask(nil)
	return true
}

// fillToEdit is fill for settings that have no version. The form notes what it was filled in from.
func (f *form) fillToEdit(stored url.Values) {
	f.fill(stored)
	f.fill(url.Values{"base": {stored.Encode()}})
}

// key reads the input that names settings. One that exists keeps any spaces that it has.
func (f *form) key(name string) string {
	if f.Get("base") != "" {
		return f.Get(name)
	}
	return f.word(name)
}

// changed is the refusal of a form whose settings are no longer those that it was filled in from.
type changed struct{ present url.Values }

func (changed) Error() string { return "changed by someone else" }

// unchanged holds a form against its settings as they stand, which are nil if there
// are none. key is the input that names them.
func (f *form) unchanged(key string, present url.Values) error {
	switch {
	case len(f.causes) > 0: // in what could not be read
		return f.causes
	case f.Get("base") == present.Encode():
		return nil
	case f.Get("base") == "":
		return problem.Refuse("name_taken", "is taken").At(key)
	}
	return changed{present}
}

// mergeWith puts someone else's changes into the form, and returns the refusal that says so.
func (f *form) mergeWith(other changed) error {
	base, err := url.ParseQuery(f.Get("base"))
	if err != nil {
		return unreadable()
	}
	f.Set("base", other.present.Encode())
	if other.present == nil {
		return problem.Refuse("version_conflict", "not saved: it has gone meanwhile; save again to create it anew")
	}
	var clashes []clash
	for _, name := range slices.Sorted(maps.Keys(other.present)) {
		if strings.HasSuffix(name, ".unit") {
			continue
		}
		of := func(all url.Values) url.Values {
			some := url.Values{name: nil}
			for _, value := range all[name] {
				some.Add(name, unixLines(value))
			}
			if other.present.Has(name + ".unit") {
				some[name+".unit"] = all[name+".unit"]
			}
			return some
		}
		mine, theirs := of(f.Values), of(other.present)
		merged, both := pick(of(base).Encode(), mine.Encode(), theirs.Encode())
		if merged == theirs.Encode() {
			maps.Copy(f.Values, theirs)
		}
		if both {
			clashes = append(clashes, clash{Field: name, Mine: mine, Theirs: theirs})
		}
	}
	f.ask(clashes)
	return problem.Refuse("version_conflict", "not saved: someone else has changed this meanwhile; the form now holds their changes too, so look it over and save again")
}
