package app

import (
	"context"
	"fmt"

	"flashsale/repo"
	"flashsale/service"
	"flashsale/stock"
)

// MoveBooks gives a mover its stores, and runs it from the servers' MySQL to another.
func MoveBooks(ctx context.Context, servers Servers, toMySQL string, mover service.Mover) error {
	var s Stores
	defer s.Close()
	if err := s.connectRedis(ctx, servers.Redis, servers.RedisAccess); err != nil {
		return err
	}
	if err := s.keepBooks(repo.OpenMySQL(ctx, servers.MySQL)); err != nil {
		return blame("--mysql", err)
	}
	to, err := repo.OpenMySQL(ctx, toMySQL)
	if err != nil {
		return fmt.Errorf("--to-mysql: %w", err)
	}
	defer to.Close()
	if mover.Move, err = repo.BeginMove(ctx, s.books, to, servers.Namespace); err != nil {
		return err
	}
	if err := s.connectKafka(servers).CheckTopic(ctx, mover.Lanes); err != nil {
		return blame("--kafka", err)
	}
	mover.Log, mover.Stock = s.log, stock.New(s.redis, stock.Config{Namespace: servers.Namespace})
	return mover.Run(ctx)
}

// Archive gives an archiver the books, and runs it.
func Archive(ctx context.Context, servers Servers, archiver service.Archiver) error {
	var s Stores
	defer s.Close()
	if err := s.connectBooks(ctx, servers); err != nil {
		return err
	}
	archiver.Books, archiver.Lanes = s.books, s.lanes
	return archiver.Run(ctx)
}
