"""The address that a class is given."""

from tools import classroom


def test_the_address_of_the_real_network_comes_first():
    interfaces = [
        ("lo", "127.0.0.1"),
        ("docker0", "172.17.0.1"),
        ("vEthernet (WSL)", "172.20.0.1"),
        ("Ethernet", "169.254.3.4"),
        ("utun3", "100.64.0.9"),
        ("Wi-Fi", "192.168.1.20"),
    ]
    assert classroom.likeliest_first(interfaces)[:2] == ["192.168.1.20", "169.254.3.4"]
    assert classroom.likeliest_first(interfaces[:1]) == []


def test_the_terminal_shows_the_address_and_its_code_or_says_there_is_none(monkeypatch):
    texts = []
    for found in (["192.168.1.20", "10.0.0.7"], ["192.168.1.21", "10.0.0.7"], []):
        monkeypatch.setattr(classroom, "likeliest_first", lambda _, found=found: found)
        texts.append(classroom.announcement(8502))
    (code, words), (other_code, _) = (text.split("Students open: ") for text in texts[:2])
    assert words.startswith("http://192.168.1.20:8502\n")
    assert "http://10.0.0.7:8502" in words
    assert code != other_code
    assert texts[2].startswith(classroom.NO_NETWORK)
