package promotion

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Field describes one of a campaign's terms. Validation, the edit rules, the console and the sheets all work from it.
type Field struct {
	// Name is the field's name in JSON, in the database and in a sheet.
	Name string
	Type FieldType
	// Least and Most are the bounds of a number. For a text, Most is the greatest number of characters.
	Least, Most int64
	// Required fields cannot be empty. A new campaign must be given those that have no Default.
	Required bool
	Default  Value
	// Editable lists the states in which the field may change.
	Editable []State
	// FromPlatformSale is set if a campaign in a platform sale must take this value from the platform sale.
	FromPlatformSale bool

	only      func(Kind) bool // which kinds have the field; nil means all
	rule      rule            // if set, it is checked instead of the bounds
	accessors accessors
	// derive, if set, is used instead of Default. It computes the default from the terms above this one in the table.
	derive func(*Terms) Value
}

// FieldType says what a field holds, and so how it is typed and shown.
type FieldType int

// The types. The order matters: those up to CurrencyField use [Value.Text], and the rest use [Value.Number].
const (
	IDField FieldType = iota + 1
	TextField
	LongTextField
	KindField
	MetadataField
	TiersField
	ZoneField
	CurrencyField
	TimeField
	CountField
	SecondsField
	PriceField
	ReferenceField
	// FlagField is 1 for yes, and 0 for no.
	FlagField
)

// Value is the value of a field, which is either a text or a number.
type Value struct {
	Text   string
	Number int64
}

// Flag returns the value of a [FlagField].
func Flag(yes bool) (v Value) {
	if yes {
		v.Number = 1
	}
	return v
}

var (
	untilOpen  = []State{Scheduled}
	untilFinal = []State{Scheduled, Selling, Paused}
)

// Table returns the fields of [Terms], except the goods.
func Table() []Field { return slices.Clone(table) }

// In reports whether campaigns of a kind have the field. In the other kinds, its value is zero.
func (f Field) In(k Kind) bool { return f.only == nil || f.only(k) }

// Derived reports whether the field's default depends on other terms. For such a field, a blank input means the default, and not 0.
func (f Field) Derived() bool { return f.derive != nil }

// DefaultIn returns the field's default for a new campaign that has the terms t.
func (f Field) DefaultIn(t *Terms) Value {
	if f.derive == nil {
		return f.Default
	}
	return f.derive(t)
}

// Get returns the value of one of the [Table]'s fields.
func (f Field) Get(t *Terms) Value { return f.accessors.get(t) }

// Given returns the value that an edit gives one of the [Table]'s fields, if any.
func (f Field) Given(edit *Fields) (Value, bool) { return f.accessors.given(edit) }

// Set puts a value for one of the [Table]'s fields into an edit.
func (f Field) Set(edit *Fields, v Value) { f.accessors.set(edit, v) }

// accessors read and write one field, both in [Terms] and in [Fields].
type accessors struct {
	get     func(*Terms) Value
	put     func(*Terms, Value)
	marshal func(*Terms) (json.RawMessage, error)
	given   func(*Fields) (Value, bool)
	set     func(*Fields, Value)
}

func text[S ~string](at func(*Terms, *Fields) (*S, **S)) accessors {
	return accessorsOf(at, func(s S) Value { return Value{Text: string(s)} }, func(v Value) S { return S(v.Text) })
}

func number[N ~int64](at func(*Terms, *Fields) (*N, **N)) accessors {
	return accessorsOf(at, func(n N) Value { return Value{Number: int64(n)} }, func(v Value) N { return N(v.Number) })
}

func flag(at func(*Terms, *Fields) (*bool, **bool)) accessors {
	return accessorsOf(at, Flag, func(v Value) bool { return v.Number != 0 })
}

func accessorsOf[T any](at func(*Terms, *Fields) (*T, **T), wrap func(T) Value, unwrap func(Value) T) accessors {
	var noTerms Terms
	var noFields Fields
	term := func(t *Terms) *T { p, _ := at(t, &noFields); return p }
	edited := func(f *Fields) **T { _, p := at(&noTerms, f); return p }
	return accessors{
		get:     func(t *Terms) Value { return wrap(*term(t)) },
		put:     func(t *Terms, v Value) { *term(t) = unwrap(v) },
		marshal: func(t *Terms) (json.RawMessage, error) { return json.Marshal(term(t)) },
		set:     func(f *Fields, v Value) { *edited(f) = new(unwrap(v)) },
		given: func(f *Fields) (Value, bool) {
			if p := *edited(f); p != nil {
				return wrap(*p), true
			}
			return Value{}, false
		},
	}
}

// Defaults returns the terms that a new campaign of a kind has unless it is given others.
func Defaults(k Kind) (t Terms) {
	for _, f := range table {
		if f.In(k) {
			f.accessors.put(&t, f.Default)
		}
	}
	t.Kind, t.Goods = cmp.Or(k, t.Kind), []Goods{}
	return Fields{}.applyToDefaults(t)
}

// applyToDefaults is applyTo for a new campaign. It also computes the derived fields that f leaves out.
func (f Fields) applyToDefaults(t Terms) Terms {
	t = f.applyTo(t)
	for _, field := range table {
		if _, given := field.Given(&f); !given && field.Derived() && field.In(t.Kind) {
			field.accessors.put(&t, field.DefaultIn(&t))
		}
	}
	return t
}

// applyTo returns t with the fields that f sets.
func (f Fields) applyTo(t Terms) Terms {
	for _, field := range table {
		if v, ok := field.Given(&f); ok {
			field.accessors.put(&t, v)
		}
	}
	if f.Metadata != nil {
		t.Metadata = f.Metadata.Normal()
	}
	if f.Goods != nil {
		t.Goods = replaceGoods(t.Goods, f.Goods)
	}
	return t
}
