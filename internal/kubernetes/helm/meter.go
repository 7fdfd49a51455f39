package helm

import (
	"reflect"
	"time"
)

// elementBytes is what an element of a list or map is taken to cost.
const elementBytes = 32

// A meter holds one render to the limits. Its methods are exported because the
// rewritten templates call them. Those that stand alone write nothing.
type meter struct {
	deadline     time.Time
	steps, depth int
	bytes        float64
	exhausted    bool
}

func (m *meter) spend(bytes float64) error {
	m.steps++
	m.bytes += max(bytes, 0)
	if bytes > MaxValueBytes || m.bytes > MaxRenderBytes || m.steps > MaxRenderSteps ||
		m.depth > MaxNesting || time.Now().After(m.deadline) {
		m.exhausted = true
		return errRenderLimit
	}
	return nil
}

// Enter starts a template, which has this fixed cost.
func (m *meter) Enter(bytes int) (string, error) {
	m.depth++
	return m.Step(bytes)
}

// Leave ends a template.
func (m *meter) Leave() string {
	m.depth--
	return ""
}

// Step starts a branch or a pass of a loop, which has this fixed cost.
func (m *meter) Step(bytes int) (string, error) { return "", m.spend(float64(bytes)) }

// Result passes on what a function returned.
func (m *meter) Result(v any) (any, error) {
	var bytes int
	switch value := reflect.ValueOf(v); value.Kind() {
	case reflect.String:
		bytes = value.Len()
	case reflect.Slice, reflect.Map:
		bytes = value.Len() * elementBytes
	default:
	}
	return v, m.spend(float64(bytes))
}

// Whole passes on a value that is about to be written out or copied.
func (m *meter) Whole(v any) (any, error) { return v, m.spend(weigh(v)) }

// Finite passes on a value that a function may go through, if only to quote it
// in an error. It costs nothing, but must not hold itself.
func (m *meter) Finite(v any) (any, error) {
	if bytes := weigh(v); bytes > MaxValueBytes {
		return nil, m.spend(bytes)
	}
	return v, nil
}

// Template rewrites the text that tpl is about to run.
func (m *meter) Template(source string) (string, error) {
	if err := m.spend(float64(len(source))); err != nil {
		return "", err
	}
	return metered(source)
}

// Call runs one of the amplifiers, if its result is within the limits.
func (m *meter) Call(name string, args ...any) (any, error) {
	if _, err := m.Finite(args); err != nil {
		return nil, err
	}
	if err := m.spend(amplifiers[name](args)); err != nil {
		return nil, err
	}
	values := make([]reflect.Value, len(args))
	for i := range args {
		if values[i] = reflect.ValueOf(args[i]); args[i] == nil {
			values[i] = reflect.ValueOf(&args[i]).Elem()
		}
	}
	// On arguments of the wrong type this panics, which text/template makes an error.
	results := reflect.ValueOf(amplifierFunctions()[name]).Call(values)
	if err, failed := results[len(results)-1].Interface().(error); failed {
		return nil, err
	}
	return m.Result(results[0].Interface())
}

// weigh estimates the size of a value written out. It gives up once that is
// more than MaxValueBytes, as it is for a value that holds itself.
func weigh(v any) float64 {
	var total float64
	var add func(value reflect.Value, depth int)
	add = func(value reflect.Value, depth int) {
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		switch kind := value.Kind(); {
		case depth > MaxNesting:
			total += MaxValueBytes + 1
		case kind == reflect.String, kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
			total += float64(value.Len())
		case kind == reflect.Slice:
			for i := 0; i < value.Len() && total <= MaxValueBytes; i++ {
				total += float64(elementBytes + depth)
				add(value.Index(i), depth+1)
			}
		case kind == reflect.Map:
			for entry := value.MapRange(); total <= MaxValueBytes && entry.Next(); {
				total += float64(elementBytes + depth)
				add(entry.Key(), depth+1)
				add(entry.Value(), depth+1)
			}
		}
	}
	add(reflect.ValueOf(v), 0)
	return total
}
