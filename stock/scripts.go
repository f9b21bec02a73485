package stock

import (
	"context"
	"embed"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var luaFiles embed.FS

var (
	decideScript = redis.NewScript(luaSource("lane", "draft", "items", "purchase", "orders", "decide"))
	markScript   = redis.NewScript(luaSource("lane", "mark"))
)

func luaSource(names ...string) string {
	var source strings.Builder
	for _, name := range names {
		text, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err)
		}
		source.Write(text)
	}
	return source.String()
}

// errUseLock tells the caller to do the same work by the lock path.
var errUseLock = errors.New("scripts are not in use")

const scriptRetryInterval = 2 * time.Second

type scriptCall struct {
	primary *redis.Client
	script  *redis.Script
	keys    []string
	args    []any
	reply   *redis.Cmd
}

// OnLockPath reports whether batches are decided under the lock at present.
func (s *Store) OnLockPath() bool { return s.Path == Lock || s.retryScriptsAt.Load() != 0 }

// runScript shares a round trip with the other lanes on the same server.
func (l *lane) runScript(ctx context.Context, script *redis.Script, args ...any) ([]string, error) {
	s := l.store
	retryAt := s.retryScriptsAt.Load()
	if s.Path == Lock || (retryAt != 0 && time.Now().UnixNano() < retryAt) {
		return nil, errUseLock
	}
	primary, err := l.primary(ctx)
	if err != nil {
		return nil, err
	}
	call := &scriptCall{primary: primary, script: script, keys: l.scriptKeys, args: args}
	s.scripts.Do(primary, call)
	if err := call.reply.Err(); redis.HasErrorPrefix(err, "NOSCRIPT") || redirected(err) {
		call.reply = script.Eval(ctx, s.client, call.keys, args...)
	}
	reply, err := call.reply.StringSlice()
	switch {
	case s.Path == Auto && (redis.HasErrorPrefix(err, "NOPERM") || redis.HasErrorPrefix(err, "unknown command")):
		if s.retryScriptsAt.Swap(time.Now().Add(scriptRetryInterval).UnixNano()) == 0 {
			s.Logger.Warn("Redis refuses scripts: moving to the lock path", "error", err)
		}
		return nil, errUseLock
	case err == nil && retryAt != 0 && s.retryScriptsAt.Swap(0) != 0:
		s.Logger.Info("Redis runs scripts again: leaving the lock path")
	}
	return reply, err
}

func (s *Store) sendScripts(calls []*scriptCall) {
	// The round trip belongs to several lanes, so none of their contexts may end it.
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	pipe := calls[0].primary.Pipeline()
	for _, call := range calls {
		call.reply = call.script.EvalSha(ctx, pipe, call.keys, call.args...)
	}
	_, err := pipe.Exec(ctx)
	for _, call := range calls {
		if call.reply.Err() == nil && call.reply.Val() == nil {
			call.reply.SetErr(err)
		}
	}
}
