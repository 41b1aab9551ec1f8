package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const prefix = "PINTUAN_"

// serviceLink matches the variables that Kubernetes sets in every pod if a service is named pintuan. They are not settings.
var serviceLink = regexp.MustCompile(`^` + prefix + `(\w+_)?(SERVICE_HOST|SERVICE_PORT|PORT_\d+_)\w*=|^\w+_PORT=(tcp|udp)://`)

// given holds a setting's value, and its name as its source spells it, for error messages.
type given struct{ as, value string }

// Load takes each setting from the first source that has it: the flags, the environment, the YAML file, and then the
// default. flags is keyed by the settings' names, and environ is as from [os.Environ]. An empty value counts as not given.
// The error names every setting that is bad or unknown.
func Load(flags map[string]string, environ []string) (Config, error) {
	// kong can merge sources too, but it puts a file before the environment, and ignores unknown names.
	settings := map[string]given{}
	give := func(name, as, value string) {
		name = strings.ToLower(strings.ReplaceAll(name, "_", "-"))
		if settings[name].value == "" {
			settings[name] = given{as, value}
		}
	}
	for name, value := range flags {
		give(name, "--"+name, value)
	}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, prefix) && !serviceLink.MatchString(variable) {
			give(strings.TrimPrefix(name, prefix), name, value)
		}
	}
	if file := settings["config"]; file.value != "" {
		keys, err := readFile(file.value)
		if err != nil {
			return Config{}, fmt.Errorf("%s: %w", file.as, err)
		}
		for key, value := range keys {
			give(key, key+" in "+file.value, value)
		}
	}

	var cfg Config
	var errs []error
	for field, value := range reflect.ValueOf(&cfg).Elem().Fields() {
		name := field.Tag.Get("name")
		setting := settings[name]
		delete(settings, name)
		if text := cmp.Or(setting.value, field.Tag.Get("default")); text != "" {
			if err := cmp.Or(parse(value, text), cfg.check(name)); err != nil {
				errs = append(errs, fmt.Errorf("%s %w", setting.as, err))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		errs = append(errs, fmt.Errorf("%s is not a known setting", settings[name].as))
	}
	return cfg, errors.Join(errs...)
}

// Check validates a Config that a program has built or changed. It names every setting that is bad, or is empty although it
// has a default.
func (c Config) Check() error {
	var errs []error
	for field, value := range reflect.ValueOf(c).Fields() {
		var err error
		if !value.IsZero() {
			err = c.check(field.Tag.Get("name"))
		} else if field.Tag.Get("default") != "" {
			err = errors.New("is not set; config.Load gives the defaults")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("the setting %s %w", field.Name, err))
		}
	}
	return errors.Join(errs...)
}

// parse sets a field from a text. Its errors do not quote the text, which may be a secret.
// kong's own parsers will not do, since they read 020 as 16.
func parse(field reflect.Value, text string) error {
	switch field.Kind() {
	case reflect.String:
		field.SetString(text)
		return nil
	case reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("must be true or false")
		}
		field.SetBool(on)
		return nil
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("must be a whole number")
		}
		field.SetInt(int64(n))
		return nil
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("must be a duration, as in 500ms, 90s or 720h")
	}
	field.SetInt(int64(d))
	return nil
}

func readFile(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(data, &nodes); err != nil {
		if strings.Contains(err.Error(), "cannot unmarshal") { // That message would quote the file, which may hold secrets.
			err = errors.New("it must hold lines such as `listen: 127.0.0.1:8080`")
		}
		return nil, err
	}
	keys := map[string]string{}
	for key, node := range nodes {
		var value string
		if node.Decode(&value) != nil {
			return nil, fmt.Errorf("%s on line %d must be a single value", key, node.Line)
		}
		keys[key] = value
	}
	return keys, nil
}
