package page

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
)

// Merge merges two edits of one value. The side that changed the value wins. If both changed it differently, they clash.
func Merge[V comparable](base, mine, theirs V) (merged V, clashes bool) {
	switch {
	case mine == base, mine == theirs:
		return theirs, false
	case theirs == base:
		return mine, false
	}
	return theirs, true
}

// Clash is a value that two people have changed differently. Mine and Theirs are the inputs that each side would give it.
type Clash struct {
	SKU, Field   string
	Mine, Theirs url.Values
}

// SetClashes puts clashes in a hidden input, which carries them until the user has chosen a side for each.
func (f *Form) SetClashes(clashes []Clash) {
	f.clashes = clashes
	f.Del("clashes")
	if len(clashes) > 0 {
		encoded, _ := json.Marshal(clashes) // Strings always encode.
		f.Set("clashes", string(encoded))
	}
}

// Clashes returns the clashes for which the user has yet to choose a side.
func (f *Form) Clashes() []Clash {
	if f.clashes == nil && f.Has("clashes") && json.Unmarshal([]byte(f.Get("clashes")), &f.clashes) != nil {
		f.Del("clashes")
	}
	return f.clashes
}

// DescribeSide puts one side of a clash into words.
func (f *Form) DescribeSide(inputs url.Values) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		text := strings.Join(inputs[name], ", ")
		switch {
		case text == "", strings.HasSuffix(name, ".unit"):
			continue
		case strings.Contains(name, "].tiers[") && inputs.Has("tiers[0].team_size"): // The sizes stand for their prices, which may be thousands.
			continue
		case f.Lang.Note("choice", name+"."+text) != "":
			text = f.Lang.Note("choice", name+"."+text)
		case strings.HasSuffix(name, ".unlimited"):
			text = f.Lang.T("No limit")
		case inputs.Has(name + ".unit"):
			text += " " + f.Lang.Term("unit.", inputs.Get(name+".unit"))
		case len(inputs) > 1:
			text = f.Lang.Label(name) + f.Lang.T(": ") + text
		}
		words = append(words, text)
	}
	return strings.Join(words, " · ")
}

// ApplyChoices copies the chosen side of each clash into the form. It returns false if a choice is missing.
func (f *Form) ApplyChoices() bool {
	for i, c := range f.Clashes() {
		name := fmt.Sprintf("choice[%d]", i)
		f.Require(name)
		maps.Copy(f.Values, map[string]url.Values{"mine": c.Mine, "theirs": c.Theirs}[f.Get(name)])
	}
	if len(f.Causes) > 0 {
		return false
	}
	for i := range f.Clashes() {
		f.Del(fmt.Sprintf("choice[%d]", i))
	}
	f.SetClashes(nil)
	return true
}

// FillToEdit is Fill for settings that have no version. It also keeps the stored values in the input "base", for CheckUnchanged.
func (f *Form) FillToEdit(stored url.Values) {
	f.Fill(stored)
	f.Fill(url.Values{"base": {stored.Encode()}})
}

// changed is the error for a form whose settings someone else has changed since it was opened.
type changed struct{ present url.Values }

func (changed) Error() string { return "changed by someone else" }

// CheckUnchanged refuses the form if the settings have changed since it was opened. present holds their inputs now,
// or is nil if they do not exist. key is the input that holds their name.
func (f *Form) CheckUnchanged(key string, present url.Values) error {
	switch {
	case len(f.Causes) > 0: // Some inputs could not be read.
		return f.Causes
	case f.Get("base") == present.Encode():
		return nil
	case f.Get("base") == "":
		return problem.Refuse("name_taken", "is taken").At(key)
	}
	return changed{present}
}

// mergeWith puts someone else's changes into the form, and returns the refusal that says so.
func (f *Form) mergeWith(other changed) error {
	base, err := url.ParseQuery(f.Get("base"))
	if err != nil {
		return Unreadable()
	}
	f.Set("base", other.present.Encode())
	if other.present == nil {
		return problem.Refuse("version_conflict", "not saved: it has gone meanwhile; save again to create it anew")
	}
	var clashes []Clash
	for _, name := range slices.Sorted(maps.Keys(other.present)) {
		if strings.HasSuffix(name, ".unit") {
			continue
		}
		of := func(all url.Values) url.Values {
			some := url.Values{name: nil}
			for _, value := range all[name] {
				some.Add(name, UnixLines(value))
			}
			if other.present.Has(name + ".unit") {
				some[name+".unit"] = all[name+".unit"]
			}
			return some
		}
		mine, theirs := of(f.Values), of(other.present)
		merged, both := Merge(of(base).Encode(), mine.Encode(), theirs.Encode())
		if merged == theirs.Encode() {
			maps.Copy(f.Values, theirs)
		}
		if both {
			clashes = append(clashes, Clash{Field: name, Mine: mine, Theirs: theirs})
		}
	}
	f.SetClashes(clashes)
	return problem.Refuse("version_conflict", "not saved: someone else has changed this meanwhile; the form now holds their changes too, so look it over and save again")
}
