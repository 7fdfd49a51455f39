package lab

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Backend is a server for Terraform's http backend, with locking. It holds any
// number of states, each under a name.
type Backend struct {
	server *httptest.Server

	mu            sync.Mutex
	states, locks map[string][]byte
	refusedLocks  int
	isReadOnly    bool
}

// StartBackend starts a backend that is closed with the environment.
func (e *Env) StartBackend() *Backend {
	b := &Backend{states: map[string][]byte{}, locks: map[string][]byte{}}
	b.server = httptest.NewServer(http.HandlerFunc(b.serve))
	e.closeLater(b.server)

	return b
}

// Address is a state's address, lock_address and unlock_address.
func (b *Backend) Address(name string) string { return b.server.URL + "/" + name }

// Block is a terraform block that keeps the state here, under this name.
func (b *Backend) Block(name string) string {
	return fmt.Sprintf(`terraform {
  backend "http" {
    address        = %[1]q
    lock_address   = %[1]q
    unlock_address = %[1]q
  }
}
`, b.Address(name))
}

// State returns what was last saved under a name.
func (b *Backend) State(name string) (State, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return ParseState(b.states[name])
}

// Locked reports whether a state is locked.
func (b *Backend) Locked(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.locks[name] != nil
}

// SetReadOnly makes the backend refuse to save a state, as when credentials expire, or accept that again.
func (b *Backend) SetReadOnly(isReadOnly bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isReadOnly = isReadOnly
}

// RefusedLocks returns how often a run has asked for a lock that was held.
func (b *Backend) RefusedLocks() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.refusedLocks
}

// Lock takes a state's lock as another run would, until the returned function is called.
func (b *Backend) Lock(name string) (unlock func()) {
	b.mu.Lock()
	defer b.mu.Unlock()

	b.locks[name] = []byte(`{"ID":"held-by-the-lab","Operation":"OperationTypeApply","Who":"lab"}`)

	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.locks, name)
	}
}

func (b *Backend) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	status, answer := b.answer(r.Method, r.URL.Path[1:], r.URL.Query().Get("ID"), body)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(answer) // Terraform may have been killed meanwhile.
}

func (b *Backend) answer(method, name, id string, body []byte) (int, []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()

	lock := b.locks[name]
	switch {
	case method == http.MethodGet && b.states[name] == nil:
		return http.StatusNotFound, nil
	case method == http.MethodGet:
		return http.StatusOK, b.states[name]
	case method == "LOCK" && lock != nil:
		b.refusedLocks++
		return http.StatusLocked, lock
	case method == "LOCK":
		b.locks[name] = body
	// force-unlock sends no body.
	case method == "UNLOCK" && (lock == nil || len(body) == 0 || lockID(body) == lockID(lock)):
		delete(b.locks, name)
	case method == http.MethodPost && b.isReadOnly:
		return http.StatusForbidden, nil
	case method == http.MethodPost && (lock == nil || id == lockID(lock)):
		b.states[name] = body
	case method == "UNLOCK", method == http.MethodPost:
		return http.StatusConflict, lock
	default:
		return http.StatusMethodNotAllowed, nil
	}

	return http.StatusOK, nil
}

func lockID(info []byte) string {
	var lock struct{ ID string }
	_ = json.Unmarshal(info, &lock) // What is not JSON has no ID.
	return lock.ID
}
