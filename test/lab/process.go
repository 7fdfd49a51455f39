package lab

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// daemon is a server process that the lab started.
type daemon struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// startDaemon starts a pinned program in dir, with its output in a log there.
func startDaemon(dir, name string, args ...string) (*daemon, error) {
	return startDaemonWithEnv(dir, nil, name, args...)
}

// startDaemonWithEnv also sets environment variables, each given as NAME=value.
func startDaemonWithEnv(dir string, env []string, name string, args ...string) (*daemon, error) {
	path, err := Tool(name)
	if err != nil {
		return nil, err
	}

	d := &daemon{cmd: exec.Command(path, args...), log: filepath.Join(dir, name+".log"), done: make(chan struct{})}
	log, err := os.OpenFile(d.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	d.cmd.Dir = dir
	d.cmd.Stdout = log
	d.cmd.Stderr = log
	d.cmd.Env = append([]string{"HOME=" + dir, "GOGC=400"}, env...)
	dieWithParent(d.cmd)
	if err := d.cmd.Start(); err != nil {
		return nil, err
	}

	go func() {
		_ = d.cmd.Wait() // A daemon is always killed, so its exit status says nothing.
		close(d.done)
	}()

	return d, nil
}

// stop kills the process: its data is thrown away, and a clean shutdown is slow.
func (d *daemon) stop() {
	if d != nil {
		_ = d.cmd.Process.Kill() // It may have ended already.
		<-d.done
	}
}

// failure describes a daemon that did not come up, with the end of its log.
func (d *daemon) failure(what string) error {
	log, _ := os.ReadFile(d.log)
	return fmt.Errorf("%s %s:\n%s", filepath.Base(d.cmd.Path), what, log[max(0, len(log)-2000):])
}

// usedAddresses holds every address that freeAddress has tried, so that it returns none twice.
var usedAddresses sync.Map

// freeAddress returns an unused address on loopback. Its port lies below the
// range of outgoing connections, so that it stays free while a server restarts.
func freeAddress() (string, error) {
	for range 200 {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(12000+rand.IntN(20000)))
		if _, taken := usedAddresses.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}

	return "", errors.New("found no free port on loopback")
}

// writeProgram writes an executable file. No process may fork meanwhile: the
// child would hold the file open for writing, and running it would fail.
func writeProgram(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o755)
}
