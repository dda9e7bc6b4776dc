import threading

import pytest
from arro3.core import Table

from dql.database import Database, rejections


def test_a_query_interrupted_while_arrow_reads_it_ends_as_ctrl_c_does():
    connection, done = Database().connection, threading.Event()
    endless = connection.sql("FROM range(1_000_000_000_000) WHERE range < 500_000 OR hash(range) = 1")

    def interrupt():
        while not done.wait(0.2):
            connection.interrupt()

    thread = threading.Thread(target=interrupt)
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt), rejections():
            Table.from_arrow(endless)
    finally:
        done.set()
        thread.join()
