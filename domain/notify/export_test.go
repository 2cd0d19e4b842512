package notify

import "context"

// These are for the tests that use package db, which imports this one. Each does one round of Work, and waits for it.

func (s *Service) Spread(ctx context.Context) error {
	_, err := s.spread(ctx)
	return err
}

func (s *Service) Courier() (deliver func(context.Context) error) {
	c := newCourier(s)
	return func(ctx context.Context) error {
		_, err := c.dispatch(ctx)
		c.sending.Wait()
		return err
	}
}
