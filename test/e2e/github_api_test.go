//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

const (
	gitHubRepository = "lab/site"
	gitHubToken      = "token-of-the-lab"
	gitHubBot        = "github-actions[bot]"
)

type gitHubComment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Login string `json:"login"`
	} `json:"user"`
}

// gitHubAPI stands in for three endpoints of GitHub's REST API, as "REST API
// endpoints for issue comments" describes them. It has one pull request, number 7.
type gitHubAPI struct {
	*httptest.Server
	mu       sync.Mutex
	comments []gitHubComment
}

func startGitHubAPI(t *testing.T) *gitHubAPI {
	api, mux := &gitHubAPI{}, http.NewServeMux()
	const issues = "/repos/" + gitHubRepository + "/issues/"
	mux.HandleFunc("GET "+issues+"7/comments", api.list)
	mux.HandleFunc("POST "+issues+"7/comments", func(w http.ResponseWriter, r *http.Request) {
		if body, ok := commentBody(w, r); ok {
			api.add(gitHubBot, body)
			w.WriteHeader(http.StatusCreated)
		}
	})
	mux.HandleFunc("PATCH "+issues+"comments/{id}", func(w http.ResponseWriter, r *http.Request) {
		n := slices.IndexFunc(api.comments, func(c gitHubComment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
		if n < 0 {
			http.NotFound(w, r)
		} else if body, ok := commentBody(w, r); ok {
			api.comments[n].Body = body
		}
	})
	api.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		api.mu.Lock()
		defer api.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+gitHubToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(api.Close)
	return api
}

func (api *gitHubAPI) add(login, body string) {
	comment := gitHubComment{ID: 3_000_000_000 + len(api.comments), Body: body}
	comment.User.Login = login
	api.comments = append(api.comments, comment)
}

func (api *gitHubAPI) list(w http.ResponseWriter, r *http.Request) {
	number := func(name string, fallback int) int {
		if n, err := strconv.Atoi(r.URL.Query().Get(name)); err == nil && n > 0 {
			return n
		}
		return fallback
	}
	size := min(number("per_page", 30), 100)
	start := min((number("page", 1)-1)*size, len(api.comments))
	// The client may have gone.
	_ = json.NewEncoder(w).Encode(append([]gitHubComment{}, api.comments[start:min(start+size, len(api.comments))]...))
}

func commentBody(w http.ResponseWriter, r *http.Request) (string, bool) {
	var comment gitHubComment
	if err := json.NewDecoder(r.Body).Decode(&comment); err != nil || comment.Body == "" || utf8.RuneCountInString(comment.Body) > 65_536 {
		w.WriteHeader(http.StatusUnprocessableEntity)
		return "", false
	}
	return comment.Body, true
}

// edit runs a change to the comments, or a look at them, between two runs.
func (api *gitHubAPI) edit(do func()) {
	api.mu.Lock()
	defer api.mu.Unlock()
	do()
}
