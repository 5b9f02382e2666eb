package td

import (
	"encoding/json"
	"slices"

	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// schema is the part of JSON Schema, draft 7, that the forms need. TOML editors read that draft.
type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Additional  json.Marshaler     `json:"additionalProperties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

type nestedSchema struct{ *schema }

func (n nestedSchema) MarshalJSON() ([]byte, error) { return json.Marshal(n.schema) }

// Schema returns a JSON Schema of a target file, with a description of each key.
func Schema() ([]byte, error) {
	definitions := schemas{}
	root := definitions.form(fileForm)
	root.Schema, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", "tblgen target", definitions
	root.Description = "A file of a target description for tblgen."
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

// schemas holds the definitions of the kinds of record, which both files and templates have.
type schemas map[string]*schema

func (d schemas) form(f *form) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}, Additional: json.RawMessage("false")}
	isRecord := slices.Contains(f.names(), "for")
	for _, k := range f.keys {
		if k.shape.form != nil {
			if d[k.name] == nil {
				d[k.name] = d.form(k.shape.form)
				d[k.name].Description = k.doc
			}
			s.Properties[k.name] = &schema{Type: "array", Items: &schema{Ref: "#/definitions/" + k.name}}
		} else {
			s.Properties[k.name] = d.shape(k.shape, isRecord)
		}
		if s.Properties[k.name].Description = k.doc; k.shape.needed {
			s.Required = append(s.Required, k.name)
		}
	}
	if isRecord && f != useForm { // a base can give what the record lacks
		if f == ruleForm || f == combineForm {
			s.Required = append(s.Required, "match", "emit")
		}
		s.AnyOf, s.Required = []*schema{{Required: s.Required}, {Required: []string{"extends"}}}, nil
	}
	return s
}

// shape returns the schema of a value. In a record, a placeholder can stand for any.
func (d schemas) shape(sh shape, placeholders bool) *schema {
	var ways []*schema
	switch {
	case sh.form != nil:
		ways = append(ways, d.form(sh.form))
	case sh.entries != nil:
		ways = append(ways, &schema{Type: "object", Additional: nestedSchema{d.shape(*sh.entries, placeholders)}})
	case sh.kind == tomlin.Integer:
		number := `-?[0-9][0-9A-Fa-fxXo_]*`
		if sh.list {
			number += `|[0-9]+\.\.[0-9]+`
		}
		ways = append(ways, &schema{Type: "integer"}, &schema{Type: "string", Pattern: "^(" + number + ")$"})
	case sh.kind == tomlin.Boolean:
		ways = append(ways, &schema{Type: "boolean"})
	case sh.kind == tomlin.String:
		ways = append(ways, &schema{Type: "string", Enum: sh.choices})
	default:
		return &schema{}
	}
	if sh.spelt {
		ways = append(ways, &schema{Type: "integer"}, &schema{Type: "boolean"})
	}
	if placeholders && (sh.kind != tomlin.String || sh.choices != nil) {
		ways = append(ways, &schema{Type: "string", Pattern: model.AnyPlaceholder.String()})
	}
	if sh.or != nil {
		ways = append(ways, d.shape(*sh.or, placeholders))
	}
	if sh.list {
		ways = append(ways, &schema{Type: "array", Items: anyOf(slices.Clone(ways))})
	}
	return anyOf(ways)
}

func anyOf(ways []*schema) *schema {
	if len(ways) == 1 {
		return new(*ways[0])
	}
	return &schema{AnyOf: ways}
}
