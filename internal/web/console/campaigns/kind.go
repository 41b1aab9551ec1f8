package campaigns

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/promotion"
)

// changeKind turns a new campaign's form into that of another kind, if a kind's button was pressed. It reports whether one was.
// What was typed stays, and untouched inputs take the new kind's defaults. The inputs that the
// new kind lacks wait in the hidden input "set_aside", in case the user changes back.
func (f form) changeKind() bool {
	if !f.Has("change_kind") {
		return false
	}
	f.takeBackSetAside()
	f.dropDefaults()
	f.Set("kind", f.Get("change_kind"))
	kind, aside := Kind(f.Form), url.Values{}
	for name, typed := range f.Values {
		lacked := lacks(kind, name)
		if lacked || strings.HasSuffix(name, ".sku") { // The SKUs tell which line a price was typed for.
			aside[name] = typed
		}
		if lacked {
			f.Del(name)
		}
	}
	for name, first := range f.defaults() {
		if !f.Has(name) {
			f.Values[name] = first
		}
	}
	encoded, _ := json.Marshal(aside) // Strings always encode.
	f.Set("set_aside", string(encoded))
	return true
}

// defaults returns the inputs of an empty form of the form's kind.
func (f form) defaults() url.Values {
	t := promotion.Defaults(Kind(f.Form))
	t.TimeZone = f.Zone
	inputs := firstInputs(t, false)
	maps.DeleteFunc(inputs, func(name string, _ []string) bool { return lacks(t.Kind, name) })
	return inputs
}

// dropDefaults removes the inputs that still have their defaults.
func (f form) dropDefaults() {
	defaults := f.defaults()
	for _, about := range promotion.Table() {
		if name, unit := about.Name, about.Name+".unit"; f.Get(name) == defaults.Get(name) && f.Get(unit) == defaults.Get(unit) {
			f.Del(name)
			f.Del(unit)
		}
	}
}

// takeBackSetAside restores the inputs that an earlier change of kind set aside, except in a line whose SKU has changed since.
func (f form) takeBackSetAside() {
	var aside url.Values
	_ = json.Unmarshal([]byte(f.Get("set_aside")), &aside) // It is blank before the first change.
	kind := Kind(f.Form)
	for name, typed := range aside {
		line, _, _ := strings.Cut(name, ".")
		if sku := line + ".sku"; lacks(kind, name) && (!kind.Sells() || f.Get(sku) == aside.Get(sku)) {
			f.Values[name] = typed
		}
	}
}

// lacks reports whether an input belongs only to the forms of other kinds.
func lacks(kind promotion.Kind, input string) bool {
	name, column, _ := strings.Cut(input, ".")
	fields := promotion.Table()
	switch {
	case strings.Contains(input, "tiers["):
		return !kind.HasTeams()
	case strings.HasPrefix(input, "goods[") && !kind.Sells():
		return true
	case strings.HasPrefix(input, "goods["):
		name, fields = column, promotion.GoodsTable()
	}
	return slices.ContainsFunc(fields, func(f promotion.Field) bool { return f.Name == name && !f.In(kind) })
}
